#include "io/root/open_file.h"

#include <TFile.h>

#include <algorithm>
#include <cstdio>

namespace hepherd {
namespace {

/// ROOT takes a read that fails for damage in the file, which a job may skip. So a failure of the
/// network passes through ROOT as the `Error` that it is.
class FileOverBytes final : public TFile {
 public:
  /// With the option WEB, ROOT leaves the opening to us.
  explicit FileOverBytes(InputBytes& bytes) : TFile("remote.root", "WEB"), bytes_(bytes) {}
  ~FileOverBytes() override { TFile::Close(); }

  void open() {
    fD = no_real_descriptor;
    Init(false);
  }

 private:
  static constexpr Int_t no_real_descriptor = -2;  // -1 means closed

  Int_t SysRead(Int_t /*descriptor*/, void* into, Int_t size) override {
    if (size < 0 || position_ < 0 || position_ >= end()) return 0;
    const auto count = static_cast<Int_t>(std::min<Long64_t>(size, end() - position_));
    const std::span bytes(static_cast<std::byte*>(into), static_cast<std::size_t>(count));
    if (!bytes_.try_read(static_cast<std::uint64_t>(position_), bytes)) return 0;
    position_ += count;
    return count;
  }

  Long64_t SysSeek(Int_t /*descriptor*/, Long64_t offset, Int_t whence) override {
    position_ = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? position_ : end());
    return position_;
  }

  Int_t SysStat(Int_t /*descriptor*/, Long_t* id, Long64_t* size, Long_t* flags,
                Long_t* modified) override {
    *id = *flags = *modified = 0;
    *size = end();
    return 0;
  }

  Int_t SysClose(Int_t /*descriptor*/) override { return 0; }

  Long64_t end() const { return static_cast<Long64_t>(bytes_.size()); }

  InputBytes& bytes_;
  Long64_t position_ = 0;
};

}  // namespace

std::string root_path(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

std::unique_ptr<TFile> open_root_file(InputBytes& bytes) {
  if (bytes.descriptor() >= 0) {
    return std::make_unique<TFile>(root_path(bytes.descriptor()).c_str(), "READ");
  }
  auto file = std::make_unique<FileOverBytes>(bytes);
  file->open();
  return file;
}

}  // namespace hepherd

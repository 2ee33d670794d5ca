#include "io/access/input_bytes.h"

#include <fcntl.h>

#include "core/file.h"
#include "io/access/remote_bytes.h"

namespace hepherd {
namespace {

class LocalBytes final : public InputBytes {
 public:
  explicit LocalBytes(const std::string& path) : file_(path, O_RDONLY), size_(file_.size()) {}

  const std::string& path() const override { return file_.path(); }
  std::uint64_t size() const override { return size_; }
  bool try_read(std::uint64_t position, std::span<std::byte> into) override {
    return file_.try_read(position, into);
  }
  int descriptor() const override { return file_.descriptor(); }

 private:
  File file_;
  std::uint64_t size_;
};

}  // namespace

std::shared_ptr<InputBytes> open_input(const std::string& path) {
  if (!path.starts_with('/') && path.find("://") != std::string::npos) return open_remote(path);
  return std::make_shared<LocalBytes>(path);
}

}  // namespace hepherd

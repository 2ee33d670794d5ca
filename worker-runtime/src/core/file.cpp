#include "core/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "core/error.h"

namespace hepherd {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

File::File(std::string path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor() < 0) throw_system_error("open '" + path_ + "'");
}

std::uint64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor(), &status) != 0) throw_system_error("examine '" + path_ + "'");
  return static_cast<std::uint64_t>(status.st_size);
}

bool File::try_read(std::uint64_t position, std::span<std::byte> into) const {
  while (!into.empty()) {
    const auto done = TEMP_FAILURE_RETRY(
        ::pread(descriptor(), into.data(), into.size(), static_cast<off_t>(position)));
    if (done < 0) throw_system_error("read '" + path_ + "'");
    if (done == 0) return false;
    position += static_cast<std::size_t>(done);
    into = into.subspan(static_cast<std::size_t>(done));
  }
  return true;
}

void File::read(std::uint64_t position, std::span<std::byte> into) const {
  if (!try_read(position, into)) {
    throw Error("short_file", "'" + path_ + "' is shorter than when it was written.");
  }
}

void File::read_in_blocks(std::uint64_t begin, std::uint64_t end,
                          const std::function<void(Bytes)>& take) const {
  Buffer buffer;
  for (; begin < end; begin += buffer.size()) {
    buffer.resize(std::min<std::uint64_t>(end - begin, 1 << 20));
    read(begin, {buffer.data(), buffer.size()});
    take(buffer.bytes());
  }
}

void File::write(std::uint64_t position, Bytes bytes) const {
  if (!write_all(descriptor(), position, bytes)) throw_system_error("write '" + path_ + "'");
}

void File::truncate(std::uint64_t size) const {
  if (::ftruncate(descriptor(), static_cast<off_t>(size)) != 0) {
    throw_system_error("resize '" + path_ + "'");
  }
}

void File::sync() const {
  if (::fsync(descriptor()) != 0) throw_system_error("write '" + path_ + "'");
}

bool write_all(int descriptor, std::uint64_t position, Bytes bytes) {
  while (!bytes.empty()) {
    const auto done = TEMP_FAILURE_RETRY(
        ::pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(position)));
    if (done < 0) return false;
    position += static_cast<std::size_t>(done);
    bytes = bytes.subspan(static_cast<std::size_t>(done));
  }
  return true;
}

std::string read_text(const std::string& path) {
  const File file(path, O_RDONLY);
  std::string text(file.size(), '\0');
  file.read(0, std::as_writable_bytes(std::span(text)));
  return text;
}

void rename_durably(const std::string& from, const std::string& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) throw_system_error("create '" + to + "'");
  File(std::filesystem::path(to).parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

void replace_file(const std::string& path, std::string_view content, const std::string& scratch) {
  const File file(scratch, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(0, std::as_bytes(std::span(content)));
  file.sync();
  rename_durably(scratch, path);
}

}  // namespace hepherd

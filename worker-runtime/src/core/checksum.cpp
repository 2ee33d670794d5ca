#include "core/checksum.h"

#include <libdeflate.h>

#include <algorithm>

namespace hepherd {

std::uint32_t extend_adler32(std::uint32_t adler32, const File& file, std::uint64_t begin,
                             std::uint64_t end) {
  Buffer buffer;
  for (; begin < end; begin += buffer.size()) {
    buffer.resize(std::min<std::uint64_t>(end - begin, 1 << 20));
    file.read(begin, {buffer.data(), buffer.size()});
    adler32 = libdeflate_adler32(adler32, buffer.data(), buffer.size());
  }
  return adler32;
}

}  // namespace hepherd

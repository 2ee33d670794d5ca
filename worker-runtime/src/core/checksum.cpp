#include "core/checksum.h"

#include <libdeflate.h>

namespace hepherd {

std::uint32_t extend_adler32(std::uint32_t adler32, const File& file, std::uint64_t begin,
                             std::uint64_t end) {
  file.read_in_blocks(begin, end, [&](Bytes block) {
    adler32 = libdeflate_adler32(adler32, block.data(), block.size());
  });
  return adler32;
}

}  // namespace hepherd

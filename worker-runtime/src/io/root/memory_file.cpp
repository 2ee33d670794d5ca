#include "io/root/memory_file.h"

#include <TMemFile.h>

#include <algorithm>

namespace hepherd {

Buffer bytes_of(TMemFile& file) {
  file.Write();
  Buffer bytes;
  bytes.resize(static_cast<std::size_t>(file.GetEND()));
  file.CopyTo(bytes.data(), file.GetEND());
  // ROOT never writes between the header and the first key, so whatever the heap held is there.
  constexpr std::size_t header_end = 63;
  constexpr std::size_t first_key = 100;
  std::fill(bytes.data() + header_end, bytes.data() + first_key, std::byte{0});
  return bytes;
}

}  // namespace hepherd

#pragma once

#include <cstdint>

namespace hepherd {

/// The bytes of input that this thread has got by decompressing.
inline thread_local std::uint64_t decompressed_bytes = 0;

}  // namespace hepherd

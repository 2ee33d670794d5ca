#pragma once

#include <span>

#include "core/buffer.h"
#include "core/job.h"

namespace hepherd {

/// ROOT's number for a codec and level.
int compression_setting(Compression compression);

/// Appends `raw` to `out` as a ROOT record's payload: compressed chunks, or `raw` itself where
/// they would be no shorter.
void compress(Compression compression, Bytes raw, Buffer& out);

/// False unless `payload` is well-formed and fills `raw` exactly.
[[nodiscard]] bool decompress(Bytes payload, std::span<std::byte> raw);

}  // namespace hepherd

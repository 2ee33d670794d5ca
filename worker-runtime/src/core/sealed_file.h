#pragma once

#include <cstddef>

#include "core/buffer.h"
#include "core/column.h"

namespace hepherd {

/// A file that a `Sink` finished, read back without unpacking it, for another sink to append.
class SealedFile {
 public:
  virtual ~SealedFile() = default;

  virtual const Columns& columns() const = 0;
  virtual std::size_t clusters() const = 0;
  /// Makes `block` what `Sink::seal` gives for all the columns of a cluster.
  virtual void read(std::size_t cluster, Buffer& block) const = 0;
};

}  // namespace hepherd

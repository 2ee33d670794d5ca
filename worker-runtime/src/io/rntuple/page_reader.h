#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/buffer.h"
#include "core/range.h"
#include "io/access/input_bytes.h"
#include "io/root/ntuple_descriptor.h"

namespace hepherd::ntuple {

/// Reads the elements of physical columns. It keeps a page while the next read may want it.
class PageReader {
 public:
  struct Damage {
    /// Counted in the cluster.
    Range elements;
    const char* problem;
  };

  /// `schema` must outlive it.
  PageReader(std::shared_ptr<InputBytes> file, const Schema& schema);

  /// Appends the values of `elements`, which are counted in the cluster.
  [[nodiscard]] std::optional<Damage> read(const Cluster& cluster, PhysicalId column,
                                           Range elements, std::size_t value_bytes, Buffer& values);
  /// Adds the pages that such a read would fetch.
  void locate(const Cluster& cluster, PhysicalId column, Range elements,
              std::vector<ByteSpan>& spans) const;

 private:
  struct Unpacked {
    const Page* page = nullptr;
    Encoding encoding{};
    Buffer bytes{};
  };

  const char* unpack(const Page& page, const Encoding& encoding, Unpacked& into);

  std::shared_ptr<InputBytes> file_;
  const Schema& schema_;
  std::vector<Unpacked> kept_;
  Unpacked passing_;
  Buffer stored_;
};

}  // namespace hepherd::ntuple

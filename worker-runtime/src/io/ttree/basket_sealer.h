#pragma once

#include <cstdint>
#include <vector>

#include "core/piece.h"
#include "io/ttree/tree_sink.h"

namespace hepherd {

/// Makes a cluster's column into a basket, byte for byte as it will lie in the file.
class BasketSealer {
 public:
  /// `layout` must outlive the sealer.
  explicit BasketSealer(const OutputLayout& layout);

  /// Appends the reader's next column, which is `column`, to `block`.
  BasketRecord seal(ClusterReader& cluster, std::size_t column, Buffer& block);
  /// Tells a sealed basket where in its file it is.
  static void place(std::byte* basket, std::uint64_t position);
  /// Its `BasketRecord::raw_bytes`, from its key.
  static std::uint32_t raw_bytes_of(const std::byte* basket);

 private:
  /// Makes `raw_` the entries as a basket holds them, and `starts_` where each starts and the last
  /// ends.
  void encode(ClusterReader& cluster, std::size_t column, std::uint32_t key_bytes);

  const OutputLayout& layout_;
  std::vector<PieceLayout::Field> fields_;
  std::string tree_name_;
  std::uint32_t date_;
  /// By column: whether it counts arrays that have no offset table, as they travel as bytes.
  std::vector<bool> counts_bytes_;
  Buffer raw_;
  std::vector<std::uint32_t> starts_;
};

}  // namespace hepherd

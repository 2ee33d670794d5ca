#pragma once

#include <string>
#include <vector>

#include "core/piece.h"
#include "core/range.h"
#include "core/source.h"

namespace hepherd {

/// What the template learns by opening the input and compiling, and the supervisor needs to know.
struct Plan {
  /// The entries to process.
  Range entries;
  std::vector<Segment> segments;
  std::string tree_path;
  /// The layout of each stream's pieces.
  std::vector<std::vector<PieceLayout::Field>> streams;
  std::vector<std::string> filter_names;
  std::vector<std::string> step_places;
  std::size_t histogram_sums = 0;
  std::vector<std::string> warnings;
};

}  // namespace hepherd

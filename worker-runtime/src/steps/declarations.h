#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/column.h"
#include "core/conditions.h"
#include "core/histogram.h"
#include "core/used_file.h"
#include "hepherd/setup.h"

namespace hepherd {

/// What a processor's constructor said of it. A token is a place in one of these lists.
struct Declarations {
  struct Bound {
    ColumnId column = 0;
    /// As the processor sees it.
    Type type = Type::unsupported;
    bool operator==(const Bound&) const = default;
  };
  struct Need {
    const Conditions* conditions = nullptr;
    /// For each interval.
    std::vector<std::string> stamps;
    std::size_t item_bytes = 1;
    Setup::Decoder decode;
  };

  std::vector<Bound> inputs;
  /// An array that sets a counter comes before those that share it.
  std::vector<Bound> outputs;
  std::vector<Histogram> histograms;
  std::vector<Need> needs;
  /// The column `run`, if there are needs.
  ColumnId run = 0;
  bool draws = false;
  bool generates = false;
  bool keeps_all = false;
  Threading threading = Threading::copied;
  std::vector<UsedFile> files;
  std::vector<std::string> warnings;
};

}  // namespace hepherd

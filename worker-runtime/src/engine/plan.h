#pragma once

#include <string>
#include <vector>

#include "core/histogram.h"
#include "core/piece.h"
#include "core/sink.h"
#include "core/survey.h"
#include "core/used_file.h"
#include "engine/cluster_packer.h"

namespace hepherd {

struct StreamPlan {
  std::string name{};
  /// The layout of its pieces.
  std::vector<PieceLayout::Field> fields;
  ClusterLimits clusters;
  /// With `max_file_size`, the bytes that clusters may take up in the first file and in the others,
  /// where each also takes `cluster_overhead`. Otherwise `room` is 0.
  std::uint64_t first_room = 0;
  std::uint64_t room = 0;
  std::uint64_t cluster_overhead = 0;

  /// Whether the last of `parts`, which holds `held` clusters, is too full for one of
  /// `cluster_bytes`. Throws if no file could take that.
  bool needs_new_part(const std::vector<Part>& parts, std::uint64_t held,
                      std::uint64_t cluster_bytes) const;
};

struct NamedColumn {
  std::string name;
  std::string type;
  std::string title;
};

/// What the template learns by opening the input and compiling, and the supervisor needs to know.
struct Plan {
  Survey input;
  std::vector<StreamPlan> streams;
  bool has_lumis = false;
  std::vector<std::string> filter_names;
  std::vector<std::string> step_places;
  std::vector<Histogram> histograms;
  std::size_t histogram_sums = 0;
  bool has_cross_section = false;
  /// The name of the conditions that each series of payloads is of.
  std::vector<std::string> payload_series;
  std::vector<UsedFile> used_files;
  std::vector<std::string> warnings;
  /// Those that an expression may name after the last step. Only a check lists them.
  std::vector<NamedColumn> columns;
};

/// As the parts of a split job store it.
std::vector<std::uint8_t> pack_plan(const Plan& plan);
Plan unpack_plan(const std::vector<std::uint8_t>& bytes);

}  // namespace hepherd

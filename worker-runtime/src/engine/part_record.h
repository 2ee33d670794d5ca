#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/output_paths.h"
#include "engine/report.h"

namespace hepherd {

/// What a join needs of a part, and its report does not say exactly: the sums behind histograms and
/// cross-sections, and the plan, which a join can neither survey nor compile for.
struct PartRecord {
  std::uint64_t outline = 0;
  std::map<std::string, std::uint64_t> fingerprints{};
  Plan plan{};
  Tally tally{};
  std::vector<Fault> skipped{};
  std::vector<LumiSpan> lumis{};
  /// From finishing the streams' files.
  std::vector<std::string> file_warnings{};
  std::vector<std::uint64_t> payload_loads{};
  std::optional<WarmUpRecord> warm_up{};
};

/// Durably, for a run whose streams are finished.
OutputFile write_part_record(const OutputPaths& paths, const RunRecord& run);
PartRecord read_part_record(const std::string& path);

}  // namespace hepherd

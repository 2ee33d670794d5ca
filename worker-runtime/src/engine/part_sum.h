#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/finished_part.h"
#include "engine/part_record.h"

namespace hepherd {

/// The records of a job's parts, added up to the one that the unsplit job would have.
struct PartSum {
  PartRecord whole;
  /// For each part, the first input file whose side objects it carries, if it carries any.
  std::vector<std::optional<std::string>> first_carried;
};

/// Throws unless the parts are of this job and of the same inputs, and cover each entry once.
PartSum add_up(const Job& job, const std::vector<FinishedPart>& parts, const Pause& pause);

/// Adds those of `more` that are about another side object than any of `warnings` is.
void add_file_warnings(std::vector<std::string>& warnings, const std::vector<std::string>& more);

}  // namespace hepherd

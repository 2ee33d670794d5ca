#pragma once

#include <cstddef>

#include "core/job.h"
#include "core/survey.h"

namespace hepherd {

/// The entries of part `index` of `count`. The parts' shares follow one another and cover
/// `job_entries`; one may be empty. Every part works this out alone, so it depends on nothing but
/// the input.
Range share_of(const Survey& input, std::size_t index, std::size_t count);

/// Narrows the survey of a whole job to the part that `split` names, if it names one.
void take_share(Survey& input, const Split& split);

}  // namespace hepherd

#pragma once

#include <string>

#include "core/job.h"
#include "core/source.h"
#include "hepherd/processor.h"
#include "steps/declarations.h"
#include "steps/scope.h"

namespace hepherd {

/// A processor, with what its constructor declared.
struct Instance {
  /// Never destroyed: users' destructors would run in every fork.
  Lifecycle* processor = nullptr;
  Declarations declared;
};

/// Makes the step's processor: one, or a copy for each thread. Adds its outputs to `scope`. Throws
/// a `Refusal` at `place` for whatever is wrong.
std::vector<Instance> make_processors(const Job& job, const Source& input,
                                      const ProcessorStep& step, const std::string& place,
                                      Scope& scope);

}  // namespace hepherd

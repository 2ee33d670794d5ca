#include "steps/mentions.h"

#include <set>

#include "core/names.h"
#include "steps/source_text.h"

namespace hepherd {

std::vector<std::string> mentioned_names(const Job& job) {
  std::vector<std::string> names;
  std::set<std::string> known{"entry_", "rng_"};
  const auto add = [&](const std::string& name) {
    if (known.insert(name).second) names.push_back(name);
  };
  const auto add_from = [&](const std::optional<std::string>& expression) {
    if (!expression) return;
    std::set<std::string> locals;
    for (const auto& name : scan(*expression).names) {
      if (name.declared) locals.insert(name.text);
      if (!name.called && !name.indexed && !locals.contains(name.text)) add(name.text);
    }
  };
  for (const Step& step : job.steps) {
    if (const auto* filter = std::get_if<FilterStep>(&step.action)) add_from(filter->expression);
    if (const auto* filling = std::get_if<HistogramStep>(&step.action)) {
      add_from(filling->value);
      add_from(filling->weight);
    }
    if (const auto* define = std::get_if<DefineStep>(&step.action)) {
      for (const auto& [column, expression] : define->columns) add_from(expression);
      for (const auto& [column, expression] : define->columns) known.insert(column);
    }
  }
  for (const Stream& stream : job.streams) {
    add_from(stream.filter);
    for (const Thinning& thinning : stream.thin) add_from(thinning.where);
    for (const std::string& pattern : stream.keep.value_or(std::vector<std::string>{})) {
      if (!is_glob(pattern)) add(pattern);
    }
  }
  return names;
}

}  // namespace hepherd

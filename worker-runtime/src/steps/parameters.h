#pragma once

#include <set>
#include <string>
#include <vector>

#include "hepherd/parameter.h"

namespace hepherd {

/// A step's parameters, and which of them its processor has asked for.
class Parameters {
 public:
  /// `all` is a mapping, and must outlive this.
  explicit Parameters(const Parameter& all) : all_(all) {}

  /// Null if it is not given. A dot in `name` goes into a mapping.
  const Parameter* peek(const std::string& name) const;
  const Parameter* ask(const std::string& name);

  std::vector<std::string> asked() const { return {asked_.begin(), asked_.end()}; }
  /// Those that are given, but were not asked for, alone or as part of a mapping.
  std::vector<std::string> unused() const;

 private:
  void add_unused(const Parameter& mapping, const std::string& prefix,
                  std::vector<std::string>& names) const;

  const Parameter& all_;
  std::set<std::string> asked_;
};

}  // namespace hepherd

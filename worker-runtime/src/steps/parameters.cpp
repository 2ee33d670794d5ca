#include "steps/parameters.h"

namespace hepherd {
namespace {

const Parameter* find_in(const Parameter& mapping, const std::string& name) {
  for (std::size_t i = 0; i < mapping.keys.size(); ++i) {
    const std::string& key = mapping.keys[i];
    const Parameter& item = mapping.items[i];
    if (name == key) return item.kind == Parameter::Kind::nothing ? nullptr : &item;
    if (!name.starts_with(key + ".")) continue;
    if (const Parameter* found = find_in(item, name.substr(key.size() + 1))) return found;
  }
  return nullptr;
}

}  // namespace

const Parameter* Parameters::peek(const std::string& name) const { return find_in(all_, name); }

const Parameter* Parameters::ask(const std::string& name) {
  asked_.insert(name);
  return peek(name);
}

std::vector<std::string> Parameters::unused() const {
  std::vector<std::string> names;
  add_unused(all_, "", names);
  return names;
}

void Parameters::add_unused(const Parameter& mapping, const std::string& prefix,
                            std::vector<std::string>& names) const {
  for (std::size_t i = 0; i < mapping.keys.size(); ++i) {
    const std::string name = prefix + mapping.keys[i];
    if (asked_.contains(name)) continue;
    const Parameter& item = mapping.items[i];
    const auto inner = asked_.lower_bound(name + ".");
    const bool entered = inner != asked_.end() && inner->starts_with(name + ".");
    if (entered &&
        (item.kind == Parameter::Kind::mapping || item.kind == Parameter::Kind::nothing)) {
      add_unused(item, name + ".", names);
    } else {
      names.push_back(name);
    }
  }
}

}  // namespace hepherd

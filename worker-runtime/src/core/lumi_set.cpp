#include "core/lumi_set.h"

#include <algorithm>

namespace hepherd {

void LumiSet::add(LumiSpan span) {
  const auto reaches = [](std::uint64_t last, std::uint64_t first) {
    return first <= last || first - last == 1;
  };
  auto next = spans_.upper_bound({span.run, span.first});
  if (next != spans_.begin()) {
    const auto before = std::prev(next);
    if (before->first.first == span.run && reaches(before->second, span.first)) next = before;
  }
  while (next != spans_.end() && next->first.first == span.run &&
         reaches(span.last, next->first.second)) {
    span.first = std::min(span.first, next->first.second);
    span.last = std::max(span.last, next->second);
    next = spans_.erase(next);
  }
  spans_[{span.run, span.first}] = span.last;
}

bool LumiSet::contains(std::uint64_t run, std::uint64_t lumi) const {
  const auto after = spans_.upper_bound({run, lumi});
  if (after == spans_.begin()) return false;
  const auto& [start, last] = *std::prev(after);
  return start.first == run && lumi <= last;
}

std::vector<LumiSpan> LumiSet::spans() const {
  std::vector<LumiSpan> all;
  all.reserve(spans_.size());
  for (const auto& [start, last] : spans_) all.push_back({start.first, start.second, last});
  return all;
}

}  // namespace hepherd

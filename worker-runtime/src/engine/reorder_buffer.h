#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <utility>

#include "core/range.h"

namespace hepherd {

/// Takes the results of ranges in any order, and gives them out in input order, each entry once.
template <class Result>
class ReorderBuffer {
 public:
  explicit ReorderBuffer(std::uint64_t first_entry) : next_entry_(first_entry) {}

  /// All before this has been given out.
  std::uint64_t next_entry() const { return next_entry_; }

  void add(Range range, Result result) {
    const auto after = waiting_.lower_bound(range.begin);
    const std::uint64_t free_from =
        after == waiting_.begin() ? next_entry_ : std::prev(after)->second.first.end;
    if (range.empty() || range.begin < free_from ||
        (after != waiting_.end() && after->first < range.end)) {
      throw std::logic_error("an entry was finished twice");
    }
    waiting_.emplace(range.begin, std::pair(range, std::move(result)));
  }

  /// The result that starts at `next_entry`, if it has come.
  Result* front() {
    const bool has_come = !waiting_.empty() && waiting_.begin()->first == next_entry_;
    return has_come ? &waiting_.begin()->second.second : nullptr;
  }

  void pop() {
    next_entry_ = waiting_.begin()->second.first.end;
    waiting_.erase(waiting_.begin());
  }

 private:
  std::uint64_t next_entry_;
  std::map<std::uint64_t, std::pair<Range, Result>> waiting_;
};

}  // namespace hepherd

#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace hepherd {

/// Luminosity blocks `first` to `last` of a run, both included.
struct LumiSpan {
  std::uint64_t run = 0;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  bool operator==(const LumiSpan&) const = default;
};

class LumiSet {
 public:
  void add(LumiSpan span);
  bool contains(std::uint64_t run, std::uint64_t lumi) const;
  /// In order; no two overlap or touch.
  std::vector<LumiSpan> spans() const;

 private:
  /// The last block, by run and first block.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> spans_;
};

}  // namespace hepherd

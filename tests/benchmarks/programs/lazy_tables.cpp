// A processor that builds large tables on its first event, and reads all their pages in each.

#include <hepherd/processor.h>

#include <cstdint>
#include <numeric>
#include <vector>

class LazyTables : public hepherd::Processor {
 public:
  explicit LazyTables(hepherd::Setup& setup)
      : words_(setup.parameter<std::size_t>("words")), sum_(setup.writes<std::uint64_t>("sum")) {}

  bool process(hepherd::Event& event) const override {
    if (tables_.empty()) {
      tables_.resize(words_);
      std::iota(tables_.begin(), tables_.end(), 0);
    }
    std::uint64_t sum = event.entry();
    for (std::size_t word = 0; word < words_; word += words_per_page) sum += tables_[word];
    event.set(sum_, sum);
    return true;
  }

 private:
  static constexpr std::size_t words_per_page = 512;

  std::size_t words_;
  hepherd::Writes<std::uint64_t> sum_;
  mutable std::vector<std::uint64_t> tables_;
};

HEPHERD_PROCESSOR(LazyTables)

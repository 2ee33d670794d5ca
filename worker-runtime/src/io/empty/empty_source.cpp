#include "io/empty/empty_source.h"

#include <stdexcept>

namespace hepherd {
namespace {

class EmptyReader final : public Reader {
  Bytes read(ColumnId /*column*/, Range /*range*/, Offsets /*offsets*/) override {
    throw std::logic_error("empty events have no columns");
  }
};

class EmptySource final : public Source {
 public:
  explicit EmptySource(const Input& input) : input_(input) {}

  const Columns& columns() const override { return columns_; }
  Survey require(const std::vector<ColumnId>& /*used*/) override {
    const std::uint64_t events = input_.events.value_or(0);
    return {.entries = input_.window(events), .segments = {{.entries = {0, events}}}};
  }
  std::unique_ptr<Reader> make_reader() override { return std::make_unique<EmptyReader>(); }

 private:
  const Input& input_;
  Columns columns_;
};

}  // namespace

std::unique_ptr<Source> open_empty_source(const Input& input) {
  return std::make_unique<EmptySource>(input);
}

}  // namespace hepherd

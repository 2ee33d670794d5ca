#include "io/empty/empty_source.h"

#include <stdexcept>

namespace hepherd {
namespace {

class EmptySource final : public Source {
 public:
  explicit EmptySource(std::uint64_t events) : events_(events) {}

  const Columns& columns() const override { return columns_; }
  std::vector<Segment> require(const std::vector<ColumnId>& /*used*/) override {
    return {{.entries = {0, events_}}};
  }
  Bytes read(ColumnId /*column*/, Range /*range*/, Offsets /*offsets*/) override {
    throw std::logic_error("empty events have no columns");
  }

 private:
  std::uint64_t events_;
  Columns columns_;
};

}  // namespace

std::unique_ptr<Source> open_empty_source(std::uint64_t events) {
  return std::make_unique<EmptySource>(events);
}

}  // namespace hepherd

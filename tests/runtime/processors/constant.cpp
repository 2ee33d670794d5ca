// Writes 100 * `value` of constant.h + `offset` to `column`, by way of each kind of name that a
// loader could confuse with another processor's.

#include <hepherd/processor.h>

#include "constant.h"

int offset = 0;
[[gnu::noinline]] int hundreds() { return 100 * value; }
[[gnu::noinline]] inline int& instances() {
  static int count = 0;
  return count;
}

class Constant : public hepherd::Processor {
 public:
  explicit Constant(hepherd::Setup& setup)
      : column_(setup.writes<int>(setup.parameter<std::string>("column", "value"))) {
    offset = setup.parameter<int>("offset", 0);
    ++instances();
  }

  bool process(hepherd::Event& event) const override {
    event.set(column_, instances() * hundreds() + offset);
    return true;
  }

 private:
  hepherd::Writes<int> column_;
};

HEPHERD_PROCESSOR(Constant)

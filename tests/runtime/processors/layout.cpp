// What processors that are already built rely on. A new virtual function or a new member of `Event`
// goes last, and gets a line here; no line may change. It needs -fno-access-control.

#include <hepherd/range_processor.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdio>

using namespace hepherd;

#define AT(type, member, offset) static_assert(offsetof(type, member) == (offset))

static_assert(sizeof(Abi) == 8 && sizeof(Token) == 8 && sizeof(Reads<float[]>) == 8);
static_assert(sizeof(Lifecycle) == 8 && sizeof(Processor) == 8 && sizeof(RangeProcessor) == 8);
static_assert(sizeof(Random) == 32 && sizeof(Generated) == 24 && sizeof(Values) == 32);
static_assert(sizeof(ColumnInfo) == 40 && sizeof(Parameter) == 112);
static_assert(sizeof(Event::InputView) == 32 && sizeof(Event::OutputView) == 32 &&
              sizeof(Event::PayloadView) == 24);
static_assert(int(Type::boolean) == 0 && int(Type::int8) == 1 && int(Type::uint64) == 8 &&
              int(Type::float32) == 9 && int(Type::float64) == 10 && int(Type::unsupported) == 12);
static_assert(int(Threading::shared) == 1 && int(Threading::never) == 2);
static_assert(int(Parameter::Kind::truth) == 1 && int(Parameter::Kind::whole) == 2 &&
              int(Parameter::Kind::text) == 4 && int(Parameter::Kind::mapping) == 6);
AT(Abi, standard_library, 4);
AT(Generated, trials, 8);
AT(Generated, weight, 16);
AT(Values, size, 8);
AT(Values, offsets, 16);
AT(ColumnInfo, type, 32);
AT(ColumnInfo, is_array, 33);
AT(Parameter, number, 16);
AT(Parameter, text, 32);
AT(Parameter, items, 64);
AT(Parameter, keys, 88);
AT(Event, inputs_, 8);
AT(Event, outputs_, 24);
AT(Event, payloads_, 40);
AT(Event, random_, 56);
AT(Event, first_entry_, 72);
AT(Event, row_, 80);
AT(Event::InputView, offsets, 8);
AT(Event::InputView, values_per_unit, 16);
AT(Event::InputView, name, 24);
AT(Event::OutputView, size, 8);
AT(Event::OutputView, capacity, 16);
AT(Event::PayloadView, size, 8);
AT(Event::PayloadView, name, 16);

/// Prints each function that is not where it was, counting from the slot `next` of the vtable.
void check_order(const char* type, std::size_t next, auto... functions) {
  // A pointer to a virtual function holds 1 + its offset in the vtable.
  for (const std::size_t word : {std::bit_cast<std::array<std::size_t, 2>>(functions)[0]...}) {
    if (word != 1 + 8 * next) std::printf("%s: the function in slot %zu has moved\n", type, next);
    ++next;
  }
}

int main() {
  using EvenBins = Fills (Setup::*)(const std::string&, std::size_t, double, double);
  using Edges = Fills (Setup::*)(const std::string&, const std::vector<double>&);
  check_order("Processor", 2, &Processor::start_worker, &Processor::before_fork,
              &Processor::process);
  check_order("RangeProcessor", 4, &RangeProcessor::process);
  check_order("Event", 0, &Event::fill, &Event::count, &Event::grow);
  check_order("Events", 0, &Events::entries, &Events::read, &Events::payload, &Events::random,
              &Events::write, &Events::keep, &Events::fill);
  check_order("Setup", 0, static_cast<EvenBins>(&Setup::fills), static_cast<Edges>(&Setup::fills),
              &Setup::draws, &Setup::generates, &Setup::threading, &Setup::keeps_all, &Setup::warn,
              &Setup::throw_bad_parameter, &Setup::columns, &Setup::source, &Setup::find_parameter,
              &Setup::has_parameter, &Setup::missing_parameter, &Setup::use_file,
              &Setup::declare_input, &Setup::declare_output, &Setup::declare_conditions,
              &Setup::input_texts, &Setup::rename);
}

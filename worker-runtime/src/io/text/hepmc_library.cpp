#include "io/text/hepmc_library.h"

#include <HepMC3/ReaderAscii.h>
#include <HepMC3/ReaderAsciiHepMC2.h>
#include <HepMC3/Setup.h>

#include <charconv>
#include <format>
#include <mutex>

#include "io/text/cursor.h"

namespace hepherd::text {
namespace {

/// The first field of this event that the library took for a number, though it is none.
thread_local std::string misread_field;

bool ends_field(char letter) {
  return letter == ' ' || letter == '\0' || letter == ',' || letter == ']';
}

/// `start` is in a line that ends with a zero.
template <class T>
T read_field(const char* start, char** stop) {
  while (*start == ' ') ++start;
  const std::string_view rest(start);
  T value{};
  auto [end, error] = std::from_chars(start, start + rest.size(), value);
  if (error != std::errc{} || !ends_field(*end)) [[unlikely]] {
    const std::string_view word = rest.substr(0, rest.find_first_of(" ,]"));
    const auto real = to_real(word);
    // A vertex's list of particles may be empty.
    const bool fits = std::is_floating_point_v<T>
                          ? real.has_value()
                          : rest.starts_with(']') ||
                                (real && std::abs(*real) < 0x1p31 && *real == std::trunc(*real));
    value = fits ? static_cast<T>(real.value_or(0)) : T{};
    if (!fits && misread_field.empty()) misread_field = excerpt(word);
    end = start + word.size();
  }
  if (stop != nullptr) *stop = const_cast<char*>(end);
  return value;
}

}  // namespace

// Our copy of HepMC3 calls these in place of the C library's (see cmake/text.cmake). Those take
// most of its time, and give 0 or a number's first digits for a damaged field.
extern "C" double hepherd_hepmc_strtod(const char* start, char** stop) {
  return read_field<double>(start, stop);
}
extern "C" long hepherd_hepmc_strtol(const char* start, char** stop, int /*base*/) {
  return read_field<long>(start, stop);
}
/// It prints counts that do not match, whatever it is told.
extern "C" int hepherd_hepmc_printf(const char* /*format*/, ...) { return 0; }

HepmcLibrary::HepmcLibrary(Dialect dialect) : dialect_(dialect) {
  static std::once_flag silenced;
  std::call_once(silenced, [] {
    HepMC3::Setup::set_print_errors(false);
    HepMC3::Setup::set_print_warnings(false);
    HepMC3::Setup::set_debug_level(-1);
  });
  make_reader();
}

void HepmcLibrary::make_reader() {
  if (dialect_ == Dialect::hepmc3) {
    reader_ = std::make_unique<HepMC3::ReaderAscii>(stream_);
  } else {
    reader_ = std::make_unique<HepMC3::ReaderAsciiHepMC2>(stream_);
  }
}

HepMC3::GenEvent& HepmcLibrary::read(std::string& text) {
  memory_.show(text);
  stream_.clear();
  misread_field.clear();
  // Units outlast `clear`, and would pass to an event that states none.
  event_.clear();
  event_.set_units(HepMC3::Units::GEV, HepMC3::Units::MM);
  // `failed` would also be true after a whole event, as the text ends with it.
  const bool is_read = reader_->read_event(event_);
  if (is_read && misread_field.empty()) return event_;
  // A reader that has failed keeps parts of that event.
  stream_.clear();
  make_reader();
  if (!misread_field.empty()) {
    throw BadText(std::format("it has {} where a number belongs", misread_field));
  }
  throw BadText("HepMC3 finds a line too short, or particles and vertices that do not add up");
}

}  // namespace hepherd::text

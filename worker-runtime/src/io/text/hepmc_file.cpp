// Reads a HepMC file's header, and cuts the rest into events.

#include <algorithm>
#include <cctype>
#include <format>

#include "io/text/cursor.h"
#include "io/text/event_file.h"
#include "io/text/hepmc_lines.h"

namespace hepherd::text {
namespace {

constexpr std::string_view listing_mark = "HepMC::";

bool is_of_kind(std::string_view line, char kind) {
  return line.size() > 1 && line[0] == kind && is_space(line[1]);
}

/// Version 2 sorts weights by name, so the first need not be the event's own.
std::size_t find_nominal(const std::vector<NamedWeight>& weights) {
  const auto found = std::ranges::find_if(weights, [](const NamedWeight& weight) {
    std::string name = weight.name;
    for (char& letter : name) {
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return name.empty() || name == "0" || name == "weight" || name == "default" ||
           name == "nominal";
  });
  return found == weights.end() ? 0 : static_cast<std::size_t>(found - weights.begin());
}

class HepmcFile final : public EventFile {
 public:
  HepmcFile(TextStream& stream, Dialect dialect) : stream_(stream), dialect_(dialect) {}

  std::optional<std::string_view> next() override {
    if (!find_event()) return std::nullopt;
    // Growing keeps the window's start, so the search goes on where it stopped.
    std::size_t searched = 0;
    do {
      const std::string_view text = stream_.text();
      for (std::size_t end = text.find('\n', searched); end != text.npos;
           end = text.find('\n', searched)) {
        const std::string_view rest = text.substr(end + 1);
        if (is_of_kind(rest, 'E') || rest.starts_with(listing_mark)) return give(end + 1);
        if (rest.size() < listing_mark.size()) break;
        searched = end + 1;
      }
    } while (stream_.grow());
    check_last_event();
    return give(stream_.text().size());
  }

  Head survey() override {
    const std::string_view first = next().value_or("");
    Head head{.dialect = dialect_,
              .first_event_bytes = first.size(),
              .texts = {{"hepmc_header", with_clean_lines(trimmed(header_))}}};
    std::vector<std::string> names = weight_names_in(names_line_);
    for (Cursor lines(first); !lines.at_end();) {
      const std::string_view line = lines.line();
      if (dialect_ == Dialect::hepmc2 && is_of_kind(line, 'N')) names = weight_names_in(line);
      // Blanks then separate no names.
      const bool is_lone = is_of_kind(line, 'W') && to_real(trimmed(line.substr(1)));
      if (is_lone && names.size() > 1 && names_line_.find("\\|") == std::string::npos) {
        names = {std::string(trimmed(std::string_view(names_line_).substr(1)))};
      }
    }
    for (std::string& name : names) head.weights.push_back({std::move(name)});
    if (!head.weights.empty()) head.nominal = find_nominal(head.weights);
    return head;
  }

 private:
  /// Drops the lines before the next `E`; false if there is none.
  bool find_event() {
    while (true) {
      while (stream_.text().find('\n') == std::string_view::npos && stream_.grow()) {
      }
      const std::string_view text = stream_.text();
      if (text.empty()) return false;
      const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
      if (is_listing_ && is_of_kind(line, 'E')) return true;
      if (is_listing_ && !line.ends_with('\n') && !line.starts_with(listing_mark)) throw cut_off();
      pass(line);
      stream_.drop(line.size());
    }
  }

  void pass(std::string_view line) {
    if (events_ == 0) {
      header_ += line;
      if (header_.size() > most_window_bytes) throw stream_.corrupt("no event follows its header");
    }
    if (line.starts_with(listing_mark) && line.find("-START_EVENT_LISTING") != line.npos) {
      const auto own = dialect_ == Dialect::hepmc3 ? "HepMC::Asciiv3-" : "HepMC::IO_GenEvent-";
      if (!line.starts_with(own)) throw joined("another version of HepMC");
      is_listing_ = has_started_ = true;
    } else if (line.starts_with(listing_mark) && line.find("-END_EVENT_LISTING") != line.npos) {
      is_listing_ = false;
    } else if (is_listing_ && is_of_kind(line, 'W')) {
      if (events_ == 0) names_line_ = trimmed(line);
      if (weight_names_in(line) != weight_names_in(names_line_)) throw joined("other weights");
    } else if (has_started_ && is_record(line)) {
      throw stream_.corrupt(
          std::format("after {} events, the line {} is in none", events_, excerpt(line)));
    }
  }

  static bool is_record(std::string_view line) {
    return (is_of_kind(line, 'P') || is_of_kind(line, 'V') || is_of_kind(line, 'E')) &&
           to_real(Cursor(line.substr(1)).word());
  }

  /// A generator that is not closed writes no last line, so the event itself must show its end.
  void check_last_event() const {
    const std::string_view text = stream_.text();
    if (!trimmed(text.substr(text.rfind('\n') + 1)).empty()) throw cut_off();
    try {
      HepmcLines().prepare(text, dialect_);
    } catch (const BadText&) {
      throw cut_off();
    }
  }

  std::string_view give(std::size_t bytes) {
    const std::string_view event = stream_.text().substr(0, bytes);
    stream_.drop(bytes);
    ++events_;
    return event;
  }

  Error cut_off() const {
    return stream_.truncated(std::format("inside its event {}, counting from 0", events_));
  }

  Error joined(const std::string& difference) const {
    return stream_.corrupt(std::format(
        "after {} events it goes on with {}. Name the files one by one, rather than joining them",
        events_, difference));
  }

  TextStream& stream_;
  Dialect dialect_;
  bool has_started_ = false;
  bool is_listing_ = false;
  std::string header_;
  std::string names_line_;
  std::uint64_t events_ = 0;
};

}  // namespace

std::unique_ptr<EventFile> open_hepmc_file(TextStream& stream, Dialect dialect) {
  return std::make_unique<HepmcFile>(stream, dialect);
}

}  // namespace hepherd::text

#include "io/text/hepmc_lines.h"

#include <algorithm>
#include <format>

#include "io/text/cursor.h"

namespace hepherd::text {
namespace {

/// The readers' buffer holds 256 KiB.
constexpr std::size_t most_line_bytes = 262'000;

/// Whether single spaces and newlines are all its blanks. It has no branch, so it is vectorised.
bool has_single_blanks(std::string_view text) {
  unsigned char odd = 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const auto before = static_cast<unsigned char>(text[at - 1]);
    const auto letter = static_cast<unsigned char>(text[at]);
    odd |= static_cast<unsigned char>((static_cast<int>(letter <= ' ') & (before <= ' ')) |
                                      (static_cast<int>(letter < ' ') & (letter != '\n')));
  }
  return odd == 0;
}

void skip_words(Cursor& fields, std::size_t words) {
  for (; words > 0; --words) {
    const std::size_t end = fields.rest().find(' ', 1);
    if (fields.at_end()) throw BadText("a line has too few fields");
    fields.skip(std::min(end, fields.rest().size()));
  }
}

/// The library ignores further ones, though a blank inside a number has moved all after it.
void expect_fields(std::string_view rest, std::initializer_list<std::ptrdiff_t> allowed,
                   std::string_view line) {
  if (std::ranges::count(allowed, std::ranges::count(rest, ' ')) != 0) return;
  throw BadText(std::format("the line {} has the wrong number of fields", excerpt(line)));
}

/// `rest` may be empty, or an `@` with four numbers.
void expect_position(std::string_view rest, std::string_view line) {
  expect_fields(rest, {rest.starts_with(" @") ? 5 : 0}, line);
}

/// Reads a count, and passes so many fields.
std::size_t skip_counted(Cursor& fields, const char* what) {
  const int count = fields.number<int>(what);
  if (count < 0) throw BadText(std::format("{} is negative", what));
  skip_words(fields, static_cast<std::size_t>(count));
  return static_cast<std::size_t>(count);
}

void check_units(std::string_view line) {
  for (const char* known : {"U GEV MM", "U GEV CM", "U MEV MM", "U MEV CM"}) {
    if (line == known) return;
  }
  throw BadText(std::format("its units are {}, and not GEV or MEV with MM or CM", excerpt(line)));
}

std::string_view checked_incoming(std::string_view line, std::size_t particles) {
  const std::size_t open = line.find('[');
  const std::size_t close = line.find(']');
  bool is_valid = open < close && close != std::string_view::npos &&
                  line.find(',', close) == std::string_view::npos;
  std::size_t id = 0;
  for (std::size_t at = open + 1; is_valid && at < close; ++at) {
    id = is_digit(line[at]) ? 10 * id + static_cast<std::size_t>(line[at] - '0') : 0;
    is_valid = id <= particles && (is_digit(line[at]) || line[at] == ',' || line[at] == ' ');
  }
  if (!is_valid) throw BadText(std::format("{} lists no particles of the event", excerpt(line)));
  expect_position(line.substr(close + 1), line);
  return line.substr(open + 1, close - open - 1);
}

}  // namespace

void HepmcLines::prepare(std::string_view event, Dialect dialect) {
  text.clear();
  weight_names.clear();
  vertices_.clear();
  end_vertices_.clear();
  shortcuts.clear();
  particles = weights = produced = stated_ = 0;
  const bool is_clean = has_single_blanks(event);
  if (!is_clean && event.find('\0') != std::string_view::npos) throw BadText("it has zero bytes");
  const std::string_view kinds = dialect == Dialect::hepmc3 ? "UWA" : "UNCFH";
  bool in_body = false;
  for (Cursor lines(event); !lines.at_end();) {
    const std::string_view line = is_clean ? lines.line() : with_single_blanks(lines.line());
    if (line.empty() || line.front() == '#') continue;
    if (line.size() > most_line_bytes) throw BadText("a line is longer than HepMC3 can read");
    const char kind = line.front();
    const bool is_body = kind == 'P' || kind == 'V';
    in_body |= is_body;
    const bool fits =
        text.empty() ? kind == 'E' : is_body || (!in_body && kinds.find(kind) != kinds.npos);
    if (!fits || (line.size() > 1 && line[1] != ' ')) {
      throw BadText(std::format("the line {} does not belong there", excerpt(line)));
    }
    if (kind == 'U') check_units(line);
    dialect == Dialect::hepmc3 ? add_version_3(line) : add_version_2(line);
  }
  if (dialect == Dialect::hepmc2) {
    link_vertices_2();
  } else if (particles != stated_) {
    throw BadText(std::format("it has {} particles, but states {}", particles, stated_));
  }
  shortcuts.apply(text);
}

std::string_view HepmcLines::with_single_blanks(std::string_view line) {
  line = trimmed(line);
  // An attribute's value and a weight's name are text.
  std::size_t gaps = line.starts_with('A') ? 3 : (line.starts_with('N') ? 2 : line.size());
  line_.clear();
  for (; gaps > 0 && !line.empty(); --gaps) {
    const std::string_view word(line.begin(), std::ranges::find_if(line, is_space));
    line_ += word;
    line = trimmed(line.substr(word.size()));
    if (!line.empty()) line_ += ' ';
  }
  return line_.append(line);
}

void HepmcLines::add_version_3(std::string_view line) {
  text += line;
  Cursor fields(line.substr(1));
  switch (line.front()) {
    case 'E':
      event_number = fields.number<std::int64_t>("its number");
      fields.number<int>("its count of vertices");
      stated_ = static_cast<std::size_t>(std::max(fields.number<int>("its count of particles"), 0));
      expect_position(fields.rest(), line);
      break;
    case 'P': {
      fields.number<int>("a particle's id");
      const int origin = fields.number<int>("a particle's origin");
      expect_fields(fields.rest(), {7}, line);
      shortcuts.add_particle(origin, text.size() - fields.rest().size());
      produced += origin != 0 ? 1 : 0;
      ++particles;
      break;
    }
    case 'V':
      shortcuts.add_vertex(fields.number<int>("a vertex's id"), checked_incoming(line, stated_));
      break;
    case 'W':
      weights = static_cast<std::size_t>(std::ranges::count(line, ' '));
      break;
    case 'A':
      // The library needs a blank before an empty value, and would read past a last backslash.
      if (std::ranges::count(line, ' ') == 2) text += ' ';
      if ((text.size() - text.find_last_not_of('\\')) % 2 == 0) text += '\\';
      break;
    default:
      break;
  }
  text += '\n';
}

void HepmcLines::add_version_2(std::string_view line) {
  Cursor fields(line.substr(1));
  switch (line.front()) {
    case 'E':
      event_number = fields.number<std::int64_t>("its number");
      skip_words(fields, 6);
      stated_ = static_cast<std::size_t>(fields.number<int>("its count of vertices"));
      skip_words(fields, 2);
      skip_counted(fields, "its count of random states");
      weights = skip_counted(fields, "its count of weights");
      expect_fields(fields.rest(), {0}, line);
      break;
    case 'C':
      expect_fields(line, {2}, line);
      break;
    case 'F':
      expect_fields(line, {7, 9}, line);
      break;
    case 'N':
      weight_names = line;
      return;
    case 'P':
      add_particle_2(line);
      return;
    case 'V': {
      const int barcode = fields.number<int>("a vertex's barcode");
      skip_words(fields, 5);
      std::int64_t due = fields.number<int>("a vertex's count of orphans");
      due += fields.number<int>("a vertex's count of particles");
      skip_counted(fields, "a vertex's count of weights");
      expect_fields(fields.rest(), {0}, line);
      vertices_.push_back({barcode, text.size() + line.size() + 1, due});
      break;
    }
    default:
      break;
  }
  text.append(line).push_back('\n');
}

void HepmcLines::add_particle_2(std::string_view line) {
  if (vertices_.empty()) throw BadText("a particle comes before any vertex");
  Cursor fields(line.substr(1));
  skip_words(fields, 10);
  const int end_vertex = fields.number<int>("a particle's end vertex");
  Vertex& vertex = vertices_.back();
  --vertex.particles_due;
  vertex.has_outgoing |= end_vertex != vertex.barcode;
  if (end_vertex != 0) end_vertices_.push_back(end_vertex);
  ++particles;

  const std::string_view before_flows = line.substr(0, line.size() - fields.rest().size());
  const int flows = fields.number<int>("a particle's count of flows");
  expect_fields(fields.rest(), {2 * std::ptrdiff_t{flows}}, line);
  if (flows == 0) {
    text += line;
  } else {
    // The library keeps flows without their indexes, so a lone anticolour would pass for a colour.
    text.append(before_flows).append(" ").append(std::to_string(flows + 2)).append(" 1 0 2 0");
    text += fields.rest();
  }
  text += '\n';
}

void HepmcLines::link_vertices_2() {
  if (vertices_.size() != stated_) {
    throw BadText(std::format("it has {} vertices, but states {}", vertices_.size(),
                              static_cast<std::int64_t>(stated_)));
  }
  std::ranges::sort(vertices_, {}, &Vertex::barcode);
  if (std::ranges::adjacent_find(vertices_, {}, &Vertex::barcode) != vertices_.end() ||
      std::ranges::binary_search(vertices_, 0, {}, &Vertex::barcode)) {
    throw BadText("a vertex has the barcode 0, or that of another");
  }
  for (const int barcode : end_vertices_) {
    const auto found = std::ranges::lower_bound(vertices_, barcode, {}, &Vertex::barcode);
    if (found == vertices_.end() || found->barcode != barcode) {
      throw BadText(std::format("a particle ends in the vertex {}, which it lacks", barcode));
    }
    found->has_incoming = true;
  }
  // The library drops a vertex with nothing on one side, and with it a particle gun's whole event.
  std::ranges::sort(vertices_, std::greater{}, &Vertex::line_end);
  for (const Vertex& vertex : vertices_) {
    if (vertex.particles_due > 0) {
      throw BadText(std::format("the vertex {} lacks {} of its particles", vertex.barcode,
                                vertex.particles_due));
    }
    const auto add_placeholder = [&](int end_vertex) {
      text.insert(vertex.line_end,
                  std::format("P 0 0 0 0 0 0 0 {} 0 0 {} 0\n", placeholder_status, end_vertex));
    };
    if (!vertex.has_incoming) add_placeholder(vertex.barcode);
    if (!vertex.has_outgoing) add_placeholder(0);
  }
}

std::vector<std::string> weight_names_in(std::string_view line) {
  std::vector<std::string> names;
  if (line.empty()) return names;
  const bool is_quoted = line.front() == 'N';
  line = trimmed(line.substr(1));
  if (is_quoted) {
    for (std::size_t open = line.find('"'); open != line.npos; open = line.find('"')) {
      names.emplace_back(line.substr(open + 1, line.find('"', open + 1) - open - 1));
      line.remove_prefix(std::min(open + names.back().size() + 2, line.size()));
    }
    return names;
  }
  // HepMC3 writes the first separator, and reads both.
  const std::string_view separator = line.find("\\|") != line.npos ? "\\|" : " ";
  while (!line.empty()) {
    names.emplace_back(line.substr(0, line.find(separator)));
    line = trimmed(line.substr(std::min(names.back().size() + separator.size(), line.size())));
  }
  return names;
}

}  // namespace hepherd::text

#include "io/text/event_file.h"

#include <format>

#include "io/text/cursor.h"

namespace hepherd::text {
namespace {

/// Room for a generator's banner before the first line that tells the format.
constexpr std::size_t most_banner_bytes = 64 << 10;

}  // namespace

std::optional<Dialect> find_dialect(TextStream& stream) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (stream.text().empty()) stream.grow();
  if (stream.text().starts_with(byte_order_mark)) stream.drop(byte_order_mark.size());
  const std::string_view start = stream.text().substr(0, most_banner_bytes);
  for (Cursor lines(start.substr(0, start.find('\0'))); !lines.at_end();) {
    const std::string_view line = lines.line();
    if (line.find("<LesHouchesEvents") != std::string_view::npos) return Dialect::lhe;
    if (line.starts_with("HepMC::IO_GenEvent-START")) return Dialect::hepmc2;
    if (line.starts_with("HepMC::Asciiv3-START")) return Dialect::hepmc3;
  }
  return std::nullopt;
}

std::unique_ptr<EventFile> open_event_file(TextStream& stream, const std::string& place) {
  if (const auto dialect = find_dialect(stream)) {
    return dialect == Dialect::lhe ? open_lhe_file(stream) : open_hepmc_file(stream, *dialect);
  }
  if (stream.compression() == "none" && stream.text().starts_with("root")) {
    throw Refusal("mixed_formats", place,
                  std::format("'{}' is a ROOT file, but an earlier one is LHE or HepMC. Run them "
                              "as separate jobs.",
                              stream.path()));
  }
  const std::string content =
      stream.text().empty() ? "is empty" : "starts with " + excerpt(trimmed(stream.text()));
  // Damage in the compression would explain the rest.
  if (stream.text().size() < most_banner_bytes) stream.grow();
  throw Refusal("unknown_format", place,
                std::format("'{}' is no LHE file, nor HepMC of the kinds IO_GenEvent and Asciiv3: "
                            "its text {}. An archive or a compressed ROOT file must be unpacked.",
                            stream.path(), content));
}

}  // namespace hepherd::text

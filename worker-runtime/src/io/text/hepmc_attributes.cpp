#include "io/text/hepmc_attributes.h"

#include <HepMC3/Attribute.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "io/text/cursor.h"

namespace hepherd::text {
namespace {

struct Scalar {
  Slot slot;
  bool is_whole;
  double otherwise;
};

/// An attribute of the event that is so many numbers.
struct KnownAttribute {
  std::string_view name;
  std::vector<Scalar> scalars;
};

/// Where an event has none, they are as HepMC 2 starts them.
const auto& known_attributes() {
  static const std::array<KnownAttribute, 7> all{{
      {"event_scale", {{Slot::scale, false, -1}}},
      {"alphaQCD", {{Slot::alpha_s, false, -1}}},
      {"alphaQED", {{Slot::alpha_qed, false, -1}}},
      {"signal_process_id", {{Slot::process_id, true, 0}}},
      {"mpi", {{Slot::interactions, true, -1}}},
      {"GenCrossSection", {{Slot::cross_section, false, 0}, {Slot::cross_section_error, false, 0}}},
      {"GenPdfInfo",
       {{Slot::pdf_id1, true, 0},
        {Slot::pdf_id2, true, 0},
        {Slot::pdf_x1, false, 0},
        {Slot::pdf_x2, false, 0},
        {Slot::pdf_scale, false, 0},
        {Slot::pdf_xf1, false, 0},
        {Slot::pdf_xf2, false, 0},
        {Slot::pdf_set1, true, 0},
        {Slot::pdf_set2, true, 0}}},
  }};
  return all;
}

/// Version 3 leaves attributes as text. Those of version 2 have types, whose own text drops digits.
std::string text_of(const HepMC3::Attribute& attribute) {
  if (!attribute.is_parsed()) return attribute.unparsed_string();
  if (const auto* real = dynamic_cast<const HepMC3::DoubleAttribute*>(&attribute)) {
    return std::format("{}", real->value());
  }
  if (const auto* sum = dynamic_cast<const HepMC3::GenCrossSection*>(&attribute)) {
    return std::format("{} {}", sum->xsec(), sum->xsec_err());
  }
  if (const auto* pdf = dynamic_cast<const HepMC3::GenPdfInfo*>(&attribute)) {
    return std::format("{} {} {} {} {} {} {} {} {}", pdf->parton_id[0], pdf->parton_id[1],
                       pdf->x[0], pdf->x[1], pdf->scale, pdf->xf[0], pdf->xf[1], pdf->pdf_id[0],
                       pdf->pdf_id[1]);
  }
  std::string text;
  attribute.to_string(text);
  return text;
}

std::optional<double> next_number(Cursor& fields, bool is_whole) {
  const auto value = to_real(fields.word());
  const bool fits =
      value && (!is_whole || (std::abs(*value) < 0x1p31 && *value == std::trunc(*value)));
  return fits ? value : std::nullopt;
}

/// Returns whether the columns now hold all that `text` says.
bool put_scalars(const KnownAttribute& known, std::string_view text, EventColumns& columns) {
  Cursor fields(text);
  bool is_all = true;
  for (const Scalar& scalar : known.scalars) {
    const auto value = next_number(fields, scalar.is_whole);
    is_all &= value.has_value();
    if (scalar.is_whole) {
      columns.put(scalar.slot, static_cast<std::int32_t>(value.value_or(scalar.otherwise)));
    } else {
      columns.put(scalar.slot, value.value_or(scalar.otherwise));
    }
  }
  // A cross-section's counts of events, where they are unknown.
  const std::string_view rest = trimmed(fields.rest());
  return is_all && (rest.empty() || rest == "-1 -1");
}

/// Returns whether `text` is that many colours and no more.
bool put_colours(std::string_view text, std::initializer_list<std::int32_t*> colours) {
  Cursor fields(text);
  std::array<std::int32_t, 2> values{};
  for (std::size_t index = 0; index < colours.size(); ++index) {
    const auto value = next_number(fields, true);
    if (!value) return false;
    values.at(index) = static_cast<std::int32_t>(*value);
  }
  for (std::size_t index = 0; std::int32_t* colour : colours) *colour = values.at(index++);
  return fields.at_end();
}

void add_line(int id, const std::string& name, std::string_view value, std::string& text) {
  if (!text.empty()) text += '\n';
  text.append(std::to_string(id)).append(" ").append(name).append(" ");
  for (const char letter : value) {
    if (letter == '\n' || letter == '\\') text += '\\';
    text += letter == '\n' ? '|' : letter;
  }
}

}  // namespace

bool uses_attributes(const EventColumns& columns) {
  const auto is_used = [&](Slot slot) { return columns.is_used(slot); };
  return std::ranges::any_of(known_attributes(),
                             [&](const KnownAttribute& known) {
                               return std::ranges::any_of(known.scalars, is_used, &Scalar::slot);
                             }) ||
         is_used(Slot::color1) || is_used(Slot::color2) || is_used(Slot::attribute_bytes);
}

void write_attributes(const HepMC3::GenEvent& event, const HepmcGraph& graph, std::string& text,
                      EventColumns& columns) {
  auto all = event.attributes();
  for (const KnownAttribute& known : known_attributes()) {
    auto& by_id = all[std::string(known.name)];
    const auto own = by_id.find(0);
    if (put_scalars(known, own == by_id.end() ? "" : text_of(*own->second), columns))
      by_id.erase(0);
  }

  auto* colours = columns.extend<std::int32_t>(Slot::color1, graph.particles());
  auto* anticolours = columns.extend<std::int32_t>(Slot::color2, graph.particles());
  std::fill_n(colours, graph.particles(), 0);
  std::fill_n(anticolours, graph.particles(), 0);
  text.clear();
  for (const auto& [name, by_id] : all) {
    const bool is_colour = name == "flow1";
    const bool is_anticolour = name == "flow2";
    const bool is_both = name == "flows";
    for (const auto& [id, attribute] : by_id) {
      const std::string value = text_of(*attribute);
      const std::int32_t at = graph.element_of(id);
      const bool has_column =
          at >= 0 && ((is_colour && put_colours(value, {colours + at})) ||
                      (is_anticolour && put_colours(value, {anticolours + at})) ||
                      (is_both && put_colours(value, {colours + at, anticolours + at})));
      if (!has_column) add_line(at >= 0 ? at + 1 : id, name, value, text);
    }
  }
  columns.put_text(Slot::attribute_bytes, Slot::attributes, text);
}

}  // namespace hepherd::text

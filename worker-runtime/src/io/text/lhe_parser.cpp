#include <algorithm>
#include <format>
#include <limits>
#include <unordered_map>

#include "io/text/event_columns.h"
#include "io/text/lhe_markup.h"

namespace hepherd::text {
namespace {

class LheParser final : public EventParser {
 public:
  explicit LheParser(const Head& head) : head_(head), named_(head.weights.size()) {
    for (const NamedWeight& weight : head.weights) places_.emplace(weight.name, places_.size());
  }

  void parse(std::string_view event, EventColumns& columns) override {
    Cursor cursor(event);
    const Gap gap = skip_gap(cursor);
    const auto tag = tag_at(cursor.rest());
    if (!tag) throw BadText("its <event> tag is missing");
    if (gap.has_numbers) throw BadText("lines of numbers come before its <event> tag");
    cursor.skip(tag->text.size());
    columns.put(Slot::starts_group, gap.opens_group);
    columns.put_text(Slot::attribute_bytes, Slot::attributes, trimmed(tag->attributes));
    columns.put(Slot::cross_section, head_.cross_section_pb);
    columns.put(Slot::cross_section_error, head_.cross_section_error_pb);

    comments_.clear();
    const std::int32_t particles = read_process(cursor, columns);
    for (std::int32_t index = 0; index < particles; ++index) {
      skip_comments(cursor, &comments_);
      if (cursor.peek() == '<' || cursor.at_end()) {
        throw BadText(std::format("it has {} of its {} particles", index, particles));
      }
      read_particle(cursor, columns);
    }
    skip_comments(cursor, &comments_);
    if (is_particle(Cursor(cursor))) {
      throw BadText(std::format("it has more particles than the {} that it states", particles));
    }
    read_rest(cursor, columns);
    columns.put_text(Slot::comment_bytes, Slot::comments, comments_);
  }

 private:
  std::int32_t read_process(Cursor& cursor, EventColumns& columns) {
    skip_comments(cursor, &comments_);
    const auto particles = cursor.number<std::int32_t>("NUP");
    if (particles < 0) throw BadText("NUP is negative");
    columns.put(Slot::particles, particles);
    columns.put(Slot::process_id, cursor.number<std::int32_t>("IDPRUP"));
    columns.put(Slot::weight, cursor.number<double>("XWGTUP"));
    columns.put(Slot::scale, cursor.number<double>("SCALUP"));
    columns.put(Slot::alpha_qed, cursor.number<double>("AQEDUP"));
    columns.put(Slot::alpha_s, cursor.number<double>("AQCDUP"));
    expect_line_end(cursor, "its first line");
    return particles;
  }

  static void read_particle(Cursor& cursor, EventColumns& columns) {
    columns.put(Slot::pdg_id, cursor.number<std::int32_t>("a particle's IDUP"));
    columns.put(Slot::status, cursor.number<std::int32_t>("a particle's ISTUP"));
    for (const Slot slot : {Slot::mother1, Slot::mother2}) {
      columns.put(slot, std::max(cursor.number<std::int32_t>("a particle's MOTHUP"), 0) - 1);
    }
    for (const Slot slot : {Slot::color1, Slot::color2}) {
      columns.put(slot, cursor.number<std::int32_t>("a particle's ICOLUP"));
    }
    for (const Slot slot : {Slot::px, Slot::py, Slot::pz, Slot::e, Slot::mass}) {
      columns.put(slot, cursor.number<double>("a particle's PUP"));
    }
    columns.put(Slot::lifetime, cursor.number<double>("a particle's VTIMUP"));
    columns.put(Slot::spin, cursor.number<double>("a particle's SPINUP"));
    expect_line_end(cursor, "a particle's line");
  }

  static bool is_particle(Cursor line) {
    constexpr int particle_numbers = 13;
    for (int index = 0; index < particle_numbers; ++index) {
      if (!to_real(line.word())) return false;
    }
    return line.word().empty();
  }

  /// What is no weight is a comment.
  void read_rest(Cursor& cursor, EventColumns& columns) {
    std::ranges::fill(named_, std::nullopt);
    next_place_ = 0;
    listed_ = 0;
    const char* kept_from = cursor.rest().data();
    while (true) {
      skip_comments(cursor);
      const std::string_view rest = cursor.rest();
      if (rest.empty() || comment_bytes(rest) != 0) throw BadText("its </event> tag is missing");
      const auto tag = tag_at(rest);
      cursor.skip(tag ? tag->text.size() : std::min(rest.find_first_of("<\n", 1), rest.size()));
      if (!tag) continue;
      const bool ends = tag->closes && tag->name == "event";
      if (!ends && !take_weights(*tag, cursor, columns)) continue;
      keep_lines({kept_from, rest.begin()}, comments_);
      kept_from = cursor.rest().data();
      if (ends) break;
    }
    columns.put(Slot::weight_count, listed_);
    for (std::size_t index = 0; index < named_.size(); ++index) {
      columns.put_named_weight(index,
                               named_[index].value_or(std::numeric_limits<double>::quiet_NaN()));
    }
  }

  /// `cursor` is after `tag`, and moves past its element if that goes into columns.
  bool take_weights(const Tag& tag, Cursor& cursor, EventColumns& columns) {
    if (tag.name == "rwgt") return trimmed(tag.attributes).empty();
    const bool is_list = tag.opens("weights");
    if (!is_list && !tag.opens("wgt") && !tag.opens("weight")) return false;
    if (tag.text.ends_with("/>")) return false;
    const std::string_view content = cursor.rest().substr(0, cursor.rest().find('<'));
    const auto closing = tag_at(cursor.rest().substr(content.size()));
    if (!closing || !closing->closes || closing->name != tag.name) {
      throw BadText(std::format("{} is not closed", excerpt(tag.text)));
    }
    if (is_list) {
      Cursor values(content);
      for (values.skip_space(); !values.at_end(); values.skip_space(), ++listed_) {
        columns.put(Slot::weights, values.number<double>("a value in <weights>"));
      }
    } else if (!take_named(tag, trimmed(content))) {
      return false;
    }
    cursor.skip(content.size() + closing->text.size());
    return true;
  }

  bool take_named(const Tag& tag, std::string_view content) {
    const auto id = tag.id();
    if (!id) return false;
    std::size_t place = next_place_;
    if (place == named_.size() || head_.weights[place].name != *id) {
      const auto found = places_.find(*id);
      if (found == places_.end()) return false;
      place = found->second;
    }
    if (named_[place]) return false;
    named_[place] = to_real(content);
    if (!named_[place] && tag.name == "wgt") {
      throw BadText(
          std::format("the weight {} is {}, which is no number", excerpt(*id), excerpt(content)));
    }
    next_place_ = place + 1;
    return named_[place].has_value();
  }

  const Head& head_;
  std::unordered_map<std::string_view, std::size_t> places_;
  std::vector<std::optional<double>> named_;
  /// Weights nearly always come in the header's order.
  std::size_t next_place_ = 0;
  std::int32_t listed_ = 0;
  std::string comments_;
};

}  // namespace

std::unique_ptr<EventParser> make_lhe_parser(const Head& head) {
  return std::make_unique<LheParser>(head);
}

}  // namespace hepherd::text

// Reads an LHE file's header, and cuts the rest into events.

#include <cmath>
#include <format>
#include <nlohmann/json.hpp>
#include <set>

#include "io/text/event_file.h"
#include "io/text/lhe_markup.h"

namespace hepherd::text {
namespace {

/// Calls `visit` with each opening tag outside comments, and the text up to the next tag.
template <class Visit>
void for_each_element(std::string_view text, const Visit& visit) {
  Cursor cursor(text);
  for (skip_comments(cursor); !cursor.at_end(); skip_comments(cursor)) {
    if (comment_bytes(cursor.rest()) != 0) return;
    const auto tag = tag_at(cursor.rest());
    cursor.skip(tag ? tag->text.size() : 1);
    const std::string_view rest = cursor.rest();
    if (tag && !tag->closes) visit(*tag, trimmed(rest.substr(0, rest.find('<'))));
    cursor.skip(std::min(rest.find_first_of("<\n"), rest.size()));
  }
}

/// The weights that have an id; none twice.
class WeightList {
 public:
  void add(const Tag& tag, std::string_view description) {
    const auto id = tag.id();
    if (!id || !ids_.emplace(*id).second) return;
    all.push_back({std::string(*id)});
    keep_lines(description, all.back().description);
  }

  std::vector<NamedWeight> all;

 private:
  std::set<std::string> ids_;
};

/// Sets the cross-section, and returns the block as JSON.
std::string read_init(std::string_view block, Head& head) {
  using Json = nlohmann::ordered_json;
  Cursor cursor(block.substr(block.find('>') + 1));
  // Some generators break these lines.
  const auto next = [&]<class T>(T, const char* what) {
    skip_comments(cursor);
    return cursor.number<T>(what);
  };
  Json beams = Json::array({Json::object(), Json::object()});
  for (Json& beam : beams) beam["pdg_id"] = next(0, "IDBMUP");
  for (Json& beam : beams) beam["energy_gev"] = next(0.0, "EBMUP");
  for (Json& beam : beams) beam["pdf_group"] = next(0, "PDFGUP");
  for (Json& beam : beams) beam["pdf_set"] = next(0, "PDFSUP");
  const int strategy = next(0, "IDWTUP");
  Json processes = Json::array();
  for (int left = next(0, "NPRUP"); left > 0; --left) {
    const double value = next(0.0, "XSECUP");
    const double error = next(0.0, "XERRUP");
    const double most = next(0.0, "XMAXUP");
    processes.push_back(
        {{"id", next(0, "LPRUP")}, {"value_pb", value}, {"error_pb", error}, {"max_weight", most}});
    head.cross_section_pb += value;
    head.cross_section_error_pb = std::hypot(head.cross_section_error_pb, error);
  }
  return Json{{"version", 1},
              {"value_pb", head.cross_section_pb},
              {"error_pb", head.cross_section_error_pb},
              {"weight_strategy", strategy},
              {"beams", beams},
              {"processes", processes}}
      .dump();
}

class LheFile final : public EventFile {
 public:
  explicit LheFile(TextStream& stream) : stream_(stream) {
    while (!pass_header()) {
      if (!stream_.grow()) throw stream_.truncated("in its header, before </init>");
    }
  }

  std::optional<std::string_view> next() override {
    do {
      if (const auto event = closed_ ? std::nullopt : cut()) return event;
      if (closed_) check_trailer();
    } while (stream_.grow());
    if (closed_) return std::nullopt;
    Cursor rest(stream_.text());
    const Gap gap = skip_gap(rest);
    if (rest.at_end() && !gap.has_numbers && !gap.ends_inside_markup) return std::nullopt;
    throw stream_.truncated(std::format("inside its event {}, counting from 0", events_));
  }

  Head survey() override {
    Head head{.dialect = Dialect::lhe, .texts = {{"lhe_header", header_}, {"lhe_init", init_}}};
    try {
      head.texts.emplace_back("lhe_cross_section", read_init(init_, head));
    } catch (const BadText& problem) {
      throw stream_.corrupt(std::format("in its <init> block, {}", problem.what()));
    }
    const std::string_view first = next().value_or("");
    head.first_event_bytes = first.size();
    head.weights = find_weights(first);
    Cursor cursor(first);
    head.has_event_groups = skip_gap(cursor).opens_group;
    return head;
  }

 private:
  bool pass_header() {
    const std::string_view text = stream_.text();
    std::optional<std::size_t> start;
    for (auto mark = next_landmark(text, 0); mark; mark = next_landmark(text, mark->end)) {
      if (mark->kind == Landmark::init) start = mark->begin;
      if (mark->kind == Landmark::document_end) throw stream_.corrupt("it has no <init> block");
      if (mark->kind != Landmark::init_end || !start) continue;
      header_ = with_clean_lines(trimmed(text.substr(0, *start)));
      init_ = with_clean_lines(text.substr(*start, mark->end - *start));
      stream_.drop(mark->end);
      return true;
    }
    return false;
  }

  /// An event starts where the last one ended. One that has lost a tag is still cut out alone.
  std::optional<std::string_view> cut() {
    const std::string_view text = stream_.text();
    bool is_open = false;
    for (auto mark = next_landmark(text, 0); mark; mark = next_landmark(text, mark->end)) {
      switch (mark->kind) {
        case Landmark::event:
          if (std::exchange(is_open, true)) return give(mark->begin);
          break;
        case Landmark::event_end:
          return give(mark->end);
        case Landmark::document_end:
          if (Cursor gap(text.substr(0, mark->begin)); is_open || skip_gap(gap).has_numbers) {
            return give(mark->begin);
          }
          closed_ = true;
          stream_.drop(mark->end);
          return std::nullopt;
        case Landmark::document:
          throw second_document();
        default:
          break;
      }
    }
    return std::nullopt;
  }

  std::string_view give(std::size_t bytes) {
    const std::string_view event = stream_.text().substr(0, bytes);
    stream_.drop(bytes);
    ++events_;
    return event;
  }

  /// Any text may follow the closing tag, but events there would be lost.
  void check_trailer() const {
    const std::string_view text = stream_.text();
    for (auto mark = next_landmark(text, 0); mark; mark = next_landmark(text, mark->end)) {
      if (mark->kind == Landmark::event_end) throw second_document();
    }
  }

  Error second_document() const {
    return stream_.corrupt(std::format(
        "after {} events it goes on with those of another LHE file. Name the files one by one, "
        "rather than joining them",
        events_));
  }

  /// Those that the header declares and those that the first event has, unless that only lists
  /// values.
  std::vector<NamedWeight> find_weights(std::string_view first_event) const {
    WeightList weights;
    for (const std::string* text : {&header_, &init_}) {
      for_each_element(*text, [&](const Tag& tag, std::string_view content) {
        if (tag.name == "weight" || tag.name == "weightinfo") weights.add(tag, content);
      });
    }
    bool has_named = false;
    bool has_list = false;
    for_each_element(first_event, [&](const Tag& tag, std::string_view content) {
      has_list |= tag.name == "weights";
      if (tag.name != "wgt" && (tag.name != "weight" || !to_real(content))) return;
      has_named = true;
      weights.add(tag, "");
    });
    return has_list && !has_named ? std::vector<NamedWeight>{} : std::move(weights.all);
  }

  TextStream& stream_;
  std::string header_;
  std::string init_;
  bool closed_ = false;
  std::uint64_t events_ = 0;
};

}  // namespace

std::unique_ptr<EventFile> open_lhe_file(TextStream& stream) {
  return std::make_unique<LheFile>(stream);
}

}  // namespace hepherd::text

#include "io/text/text_source.h"

#include <isa-l/crc64.h>

#include <format>
#include <nlohmann/json.hpp>
#include <set>

#include "core/names.h"
#include "core/schema_union.h"
#include "core/side_texts.h"
#include "core/stand_in.h"
#include "io/text/event_columns.h"
#include "io/text/parcels.h"

namespace hepherd {
namespace text {
namespace {

/// All of a small file, and blocks spread over a large one: to read it all would double the
/// reading. The last block holds a compressed file's own checksum.
std::string identity_of(InputBytes& file) {
  constexpr std::uint64_t blocks = 32;
  constexpr std::uint64_t block_bytes = 32 << 10;
  std::vector<ByteSpan> spans{{0, file.size()}};
  if (file.size() > blocks * block_bytes) {
    spans.clear();
    for (std::uint64_t block = 0; block < blocks; ++block) {
      spans.push_back({(file.size() - block_bytes) * block / (blocks - 1), block_bytes});
    }
  }
  file.prefetch(spans);
  std::uint64_t hash = 0;
  Buffer bytes;
  for (const ByteSpan& span : spans) {
    bytes.resize(span.size);
    if (!file.try_read(span.position, {bytes.data(), bytes.size()})) throw changed(file.path());
    hash = crc64_ecma_refl(hash, bytes.as<unsigned char>(), bytes.size());
  }
  return std::format("{:016x}:{}", hash, file.size());
}

/// Of a file that is not compressed, and so has no other sign of having been cut between events.
bool lacks_last_line(InputBytes& file) {
  std::string tail(std::min<std::uint64_t>(file.size(), 32 << 10), '\0');
  if (!file.try_read(file.size() - tail.size(), std::as_writable_bytes(std::span(tail)))) {
    throw changed(file.path());
  }
  return tail.find("</LesHouchesEvents") == std::string::npos &&
         tail.find("-END_EVENT_LISTING") == std::string::npos;
}

/// What is wrong with the file itself, and so may be skipped.
bool is_bad_text_file(const Error& error) {
  static const std::set<std::string> codes{"missing_file", "unknown_format", "truncated_input",
                                           "corrupt_input"};
  return codes.contains(error.code());
}

std::string describe_weights(const Head& head, const Layout& layout) {
  auto weights = nlohmann::ordered_json::array();
  for (std::size_t index = 0; index < head.weights.size(); ++index) {
    weights.push_back({{"column", layout.weight_columns[index]},
                       {"name", head.weights[index].name},
                       {"description", head.weights[index].description}});
  }
  return nlohmann::ordered_json{{"version", 1}, {"weights", weights}}.dump(
      -1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

class TextSource final : public Source, public WithSideTexts {
 public:
  TextSource(const Job& job, const std::vector<std::string>& mentioned) : catalogue_{job.input} {
    const Input& input = job.input;
    survey_.is_sequential = true;
    if (input.tree) survey_.tree_path = *input.tree;
    for (const std::string& path : input.files) {
      try {
        add_file(path);
      } catch (const Error& error) {
        if (!job.execution.skip_bad_files || !is_bad_text_file(error)) throw;
        survey_.skipped_files.push_back({path, error.code(), error.what()});
      }
    }
    if (survey_.segments.empty()) {
      throw Error("no_good_input",
                  "no input file can be read. The first: " + survey_.skipped_files.at(0).cause);
    }
    for (const MissingColumn& stand_in : input.missing_columns) {
      if (!is_glob(stand_in.pattern)) schema_.add_missing(stand_in.pattern, stand_in);
    }
    for (const std::string& name : mentioned) {
      // A bare * would make a column of every variable and keyword.
      const MissingColumn* stand_in = find_stand_in(input, name);
      if (stand_in != nullptr && stand_in->pattern != "*") schema_.add_missing(name, *stand_in);
    }
    catalogue_.columns = schema_.columns();
  }

  const Columns& columns() const override { return catalogue_.columns; }
  bool is_everywhere(ColumnId column) const override { return schema_.is_everywhere(column); }
  std::span<const SideText> side_texts() const override { return survey_.side_texts; }

  Survey require(const std::vector<ColumnId>& used) override {
    survey_.filled_columns = schema_.check(used, catalogue_.input);
    catalogue_.used = used;
    return survey_;
  }

  std::unique_ptr<Reader> make_reader() override { return make_parcel_reader(catalogue_); }

  std::unique_ptr<Scanner> scan(std::size_t segment) override {
    const Segment& surveyed = survey_.segments.at(segment);
    auto file = open_input(surveyed.path);
    if (identity_of(*file) != surveyed.identity) throw changed(surveyed.path);
    return make_scanner(std::move(file));
  }

 private:
  /// Changes nothing if it throws.
  void add_file(const std::string& given) {
    const auto file = open_input(given);
    TextStream stream(*file);
    Head head = open_event_file(stream, catalogue_.input.place)->survey();
    Segment segment{.path = given,
                    .identity = identity_of(*file),
                    .bytes_per_entry = static_cast<double>(head.first_event_bytes)};
    const std::string& path = file->path();
    if (stream.compression() == "none" && lacks_last_line(*file)) {
      survey_.warnings.push_back(
          std::format("'{}' lacks its closing line: what wrote it may not have finished.", path));
    }
    if (!paths_.insert(given).second) {
      survey_.warnings.push_back(
          std::format("'{}' is named more than once, and is read each time.", path));
    }
    const Layout layout = layout_of(head);
    schema_.add(layout.columns, path, head.first_event_bytes > 0);
    if (!head.weights.empty()) {
      head.texts.emplace_back("weight_names", describe_weights(head, layout));
    }
    for (auto& [name, text] : std::exchange(head.texts, {})) {
      survey_.side_texts.push_back({name, std::move(text), survey_.segments.size()});
    }
    catalogue_.files.push_back({path, std::move(head)});
    survey_.segments.push_back(std::move(segment));
  }

  Catalogue catalogue_;
  SchemaUnion schema_;
  Survey survey_;
  std::set<std::string> paths_;
};

}  // namespace
}  // namespace text

bool is_event_text(InputBytes& file) {
  text::TextStream stream(file);
  // Nothing else is compressed as a whole, so what is wrong with such a file is for this source to
  // say.
  return stream.compression() != "none" || text::find_dialect(stream).has_value();
}

std::unique_ptr<Source> open_text_source(const Job& job,
                                         const std::vector<std::string>& mentioned) {
  return std::make_unique<text::TextSource>(job, mentioned);
}

nlohmann::ordered_json inspect_text_file(const std::string& path) {
  using Json = nlohmann::ordered_json;
  const auto bytes = open_input(path);
  text::TextStream stream(*bytes);
  const auto file = text::open_event_file(stream, "");
  const text::Head head = file->survey();
  std::uint64_t entries = head.first_event_bytes > 0 ? 1 : 0;
  while (file->next()) ++entries;

  const Columns columns = text::layout_of(head).columns;
  Json described = Json::array();
  for (const Column& column : columns) {
    if (column.is_hidden) continue;
    described.push_back({{"name", column.name},
                         {"type", describe_type(column, columns)},
                         {"supported", true},
                         {"title", ""},
                         {"bytes", 0}});
  }
  Json objects = Json::array();
  for (const auto& [name, text] : head.texts)
    objects.push_back({{"name", name}, {"class", "text"}});
  constexpr std::array formats{"lhe", "hepmc2", "hepmc3"};
  const Json events{
      {"name", "Events"}, {"entries", entries}, {"clusters", 1}, {"columns", described}};
  return {{"path", bytes->path()},
          {"format", formats.at(static_cast<std::size_t>(head.dialect))},
          {"compression", stream.compression()},
          {"bytes", bytes->size()},
          {"trees", Json::array({events})},
          {"objects", objects}};
}

}  // namespace hepherd

#include "core/job.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/philox.h"

namespace hepherd {
namespace {

using Json = nlohmann::ordered_json;

constexpr int protocol_version = 1;

template <class T>
std::optional<T> optional(const Json& object, const char* key) {
  return object.contains(key) ? std::optional(object.at(key).get<T>()) : std::nullopt;
}

HistogramStep parse_histogram(const Json& json) {
  Histogram histogram{.name = json.at("name"), .title = json.value("title", json.at("name"))};
  histogram.x_label = json.at("value");
  if (json.contains("edges")) {
    histogram.edges = json.at("edges").get<std::vector<double>>();
    histogram.bins = histogram.edges.size() - 1;
    histogram.low = histogram.edges.front();
    histogram.high = histogram.edges.back();
  } else {
    histogram.bins = json.at("bins").at(0);
    histogram.low = json.at("bins").at(1);
    histogram.high = json.at("bins").at(2);
  }
  return {histogram, json.at("value"), optional<std::string>(json, "weight")};
}

MaskStep parse_mask(const Json& spans) {
  MaskStep step;
  for (const Json& span : spans) step.mask.add({span.at(0), span.at(1), span.at(2)});
  return step;
}

Step parse_step(const Json& json) {
  const auto name = optional<std::string>(json, "name");
  if (json.contains("lumi_mask")) return {name, parse_mask(json.at("lumi_mask"))};
  if (json.contains("filter")) return {name, FilterStep{json.at("filter")}};
  if (json.contains("histogram")) return {name, parse_histogram(json.at("histogram"))};
  DefineStep define;
  for (const auto& [column, expression] : json.at("define").items()) {
    define.columns.emplace_back(column, expression);
  }
  return {name, define};
}

Compression parse_compression(const std::string& text) {
  static const std::map<std::string, Codec> codecs{
      {"zlib", Codec::zlib}, {"lzma", Codec::lzma}, {"lz4", Codec::lz4}, {"zstd", Codec::zstd}};
  if (text == "none") return {};
  const auto colon = text.find(':');
  return {codecs.at(text.substr(0, colon)), std::stoi(text.substr(colon + 1))};
}

Stream parse_stream(const std::string& name, const Json& json) {
  return {.name = name,
          .filter = optional<std::string>(json, "filter"),
          .keep = optional<std::vector<std::string>>(json, "keep"),
          .drop = json.at("drop"),
          .compression = parse_compression(json.at("compression")),
          .max_file_bytes = optional<std::uint64_t>(json, "max_file_size"),
          .side_objects = json.value("side_objects", true)};
}

MissingColumn parse_missing_column(const std::string& pattern, const Json& value) {
  const long double number =
      value.is_boolean() ? static_cast<long double>(value.get<bool>()) : value.get<long double>();
  return {pattern, number, value.dump()};
}

Input parse_input(const Json& json, const Json& request) {
  Input input{.files = request.at("files"),
              .place = json.contains("file_list") ? "input.file_list" : "input.files",
              .tree = optional<std::string>(json, "tree"),
              .events = optional<std::uint64_t>(json, "events"),
              .max_events = optional<std::uint64_t>(json, "max_events"),
              .first_event = json.value("first_event", std::uint64_t{0}),
              .event_id = json.value("event_id", std::vector<std::string>{}),
              .missing_columns = {}};
  const Json missing = json.value("missing_columns", Json::object());
  for (const auto& [pattern, value] : missing.items()) {
    input.missing_columns.push_back(parse_missing_column(pattern, value));
  }
  return input;
}

Execution parse_execution(const Json& json) {
  Execution execution;
  if (json.at("workers").is_number()) execution.workers = json.at("workers");
  execution.round_robin = json.at("schedule") == "round_robin";
  execution.compress_in_writer = json.at("compress_in") == "writer";
  execution.event_timeout_seconds = optional<double>(json, "event_timeout");
  execution.checkpoint_seconds = json.at("checkpoint_interval");
  if (json.at("on_bad_event") == "skip") execution.max_bad_events = json.at("max_bad_events");
  execution.skip_bad_files = json.at("on_bad_file") == "skip";
  return execution;
}

/// Checkpoints hold these hashes, so a key that a later release adds must be left out of them for
/// as long as it has its default.
std::map<std::string, std::uint64_t> fingerprints_of(Json job) {
  job.at("input").erase("files");
  job.at("input").erase("file_list");
  std::map<std::string, std::uint64_t> hashes;
  for (const char* section : {"seed", "input", "steps", "streams"}) {
    hashes[section] = fold(0, job.at(section).dump());
  }
  return hashes;
}

}  // namespace

Range Input::wanted() const {
  return {first_event,
          max_events ? first_event + *max_events : std::numeric_limits<std::uint64_t>::max()};
}

Range Input::window(std::uint64_t available) const {
  return {std::min(wanted().begin, available), std::min(wanted().end, available)};
}

std::vector<Histogram> Job::histograms() const {
  std::vector<Histogram> all;
  for (const Step& step : steps) {
    if (const auto* filling = std::get_if<HistogramStep>(&step.action)) {
      all.push_back(filling->histogram);
    }
  }
  return all;
}

Job parse_request(const std::string& text) {
  const Json request = Json::parse(text);
  if (request.at("version") != protocol_version) {
    throw Error("protocol_mismatch", "the runtime is of another release: run 'make build'.");
  }
  Json json = request.at("job");
  Job job;
  job.document = json.dump();
  for (const auto& [step, spans] : request.at("lumi_masks").items()) {
    json.at("steps").at(std::stoul(step)).at("lumi_mask") = spans;
  }
  job.fingerprints = fingerprints_of(json);
  job.hepherd_version = request.at("hepherd_version");
  job.name = json.value("name", "");
  job.seed = json.at("seed");
  job.input = parse_input(json.at("input"), request);
  for (const Json& step : json.at("steps")) job.steps.push_back(parse_step(step));
  for (const auto& [name, stream] : json.at("streams").items()) {
    job.streams.push_back(parse_stream(name, stream));
  }
  job.execution = parse_execution(json.at("execution"));
  return job;
}

}  // namespace hepherd

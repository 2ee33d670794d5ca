#include "core/job.h"

#include <map>
#include <nlohmann/json.hpp>

#include "core/error.h"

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

Step parse_step(const Json& json) {
  const auto name = optional<std::string>(json, "name");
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
          .compression = parse_compression(json.at("compression"))};
}

Input parse_input(const Json& json, const Json& request) {
  return {.files = request.at("files"),
          .tree = optional<std::string>(json, "tree"),
          .events = optional<std::uint64_t>(json, "events"),
          .max_events = optional<std::uint64_t>(json, "max_events")};
}

Execution parse_execution(const Json& json) {
  Execution execution;
  if (json.at("workers").is_number()) execution.workers = json.at("workers");
  execution.round_robin = json.at("schedule") == "round_robin";
  execution.compress_in_writer = json.at("compress_in") == "writer";
  return execution;
}

}  // namespace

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
  const Json& json = request.at("job");
  Job job;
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

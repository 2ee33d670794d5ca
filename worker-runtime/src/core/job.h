#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/histogram.h"

namespace hepherd {

// A job, as `protocol/request.schema.json` gives it: already validated, with defaults filled in.

struct FilterStep {
  std::string expression;
};

struct DefineStep {
  /// Column and expression.
  std::vector<std::pair<std::string, std::string>> columns;
};

struct HistogramStep {
  Histogram histogram;
  std::string value;
  std::optional<std::string> weight;
};

struct Step {
  std::optional<std::string> name;
  std::variant<FilterStep, DefineStep, HistogramStep> action;
};

enum class Codec { none, zlib, lzma, lz4, zstd };

struct Compression {
  Codec codec = Codec::none;
  int level = 0;
};

struct Stream {
  std::string name;
  std::optional<std::string> filter;
  std::optional<std::vector<std::string>> keep;
  std::vector<std::string> drop;
  Compression compression;
};

struct Input {
  std::vector<std::string> files;
  std::optional<std::string> tree;
  std::optional<std::uint64_t> events;
  std::optional<std::uint64_t> max_events;
};

struct Execution {
  /// Empty for `auto`.
  std::optional<std::size_t> workers;
  bool round_robin = false;
  bool compress_in_writer = false;
};

struct Job {
  std::string hepherd_version;
  std::string name;
  std::uint64_t seed = 1;
  Input input;
  std::vector<Step> steps;
  std::vector<Stream> streams;
  Execution execution;

  std::vector<Histogram> histograms() const;
};

Job parse_request(const std::string& text);

}  // namespace hepherd

#include "engine/report.h"

#include <format>
#include <nlohmann/json.hpp>

namespace hepherd {
namespace {

constexpr int report_version = 1;

Json describe(const OutputFile& file) {
  return {{"path", file.path},
          {"events", file.events},
          {"bytes", file.bytes},
          {"adler32", std::format("{:08x}", file.adler32)}};
}

void add_results(Json& report, const RunRecord& run, const Plan& plan, const Books& books) {
  report["events"]["total"] = plan.entries.size();
  report["events"]["read"] = books.next_entry() - plan.entries.begin;
  for (std::size_t i = 0; i < plan.filter_names.size(); ++i) {
    report["cutflow"].push_back(
        {{"name", plan.filter_names[i]}, {"passed", books.tally().passed[i]}});
  }
  for (std::size_t i = 0; i < books.streams().size(); ++i) {
    const StreamFlow& stream = books.streams()[i];
    Json files = Json::array();
    for (const OutputFile& file : stream.files()) {
      if (!run.error) files.push_back(describe(file));
    }
    report["streams"][run.job.streams[i].name] = {{"events", stream.events()}, {"files", files}};
  }
  if (run.histogram_file && !run.error) {
    Json& histograms = report["histograms"] = describe(*run.histogram_file);
    histograms.erase("events");
    for (const Histogram& histogram : run.job.histograms()) {
      histograms["names"].push_back(histogram.name);
    }
  }
  report["warnings"] = plan.warnings;
}

void add_usage(Json& report, const Monitor& monitor) {
  report["time"]["cpu_seconds"] = monitor.cpu_seconds();
  report["memory"]["peak_pss_bytes"] = monitor.peak_pss_bytes();
  for (const auto& worker : monitor.workers()) {
    report["workers"].push_back({{"events", worker.events},
                                 {"cpu_seconds", worker.cpu_seconds},
                                 {"peak_private_bytes", worker.peak_private_bytes},
                                 {"peak_shared_bytes", worker.peak_shared_bytes},
                                 {"restarts", worker.restarts}});
  }
}

}  // namespace

Json make_report(const RunRecord& run) {
  Json report{{"version", report_version},
              {"hepherd_version", run.job.hepherd_version},
              {"name", run.job.name},
              {"status", "succeeded"}};
  if (run.error) {
    report["status"] = run.error->code() == interrupted_code ? "interrupted" : "failed";
    report["error"] = {{"code", run.error->code()}, {"message", run.error->what()}};
  }
  report["events"] = {{"total", 0}, {"read", 0}, {"resumed", 0}, {"skipped", Json::array()}};
  report["cutflow"] = Json::array();
  report["streams"] = Json::object();
  report["warnings"] = Json::array();
  if (run.plan != nullptr && run.books != nullptr) add_results(report, run, *run.plan, *run.books);
  report["time"] = {{"wall_seconds", run.wall_seconds},
                    {"initialise_seconds", run.initialise_seconds},
                    {"cpu_seconds", 0}};
  report["memory"] = {{"peak_pss_bytes", 0}};
  report["workers"] = Json::array();
  if (run.monitor != nullptr) add_usage(report, *run.monitor);
  return report;
}

Json describe_plan(const Job& job, const Plan& plan) {
  Json streams = Json::object();
  for (std::size_t i = 0; i < plan.streams.size(); ++i) {
    streams[job.streams[i].name] = {{"columns", plan.streams[i].size()}};
  }
  return {{"files", job.input.files.size()},
          {"tree", plan.tree_path},
          {"events", plan.entries.size()},
          {"steps", job.steps.size()},
          {"streams", streams},
          {"histograms", job.histograms().size()},
          {"warnings", plan.warnings}};
}

}  // namespace hepherd

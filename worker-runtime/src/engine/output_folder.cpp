#include "engine/output_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <format>
#include <nlohmann/json.hpp>
#include <thread>

#include "core/error.h"

namespace hepherd {
namespace {

namespace fs = std::filesystem;

/// Held back while the job runs, so that a full disk still has room for the report that says so.
constexpr std::size_t reserve_bytes = std::size_t{64} << 10;

void check(const std::error_code& error, const std::string& action) {
  errno = error.value();
  if (error) throw_system_error(action);
}

void make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  check(error, "create the folder '" + path + "'");
}

void remove_path(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  check(error, "remove '" + path.string() + "'");
}

bool exists(const std::string& path) {
  std::error_code unreachable;  // `open` will say why
  return fs::exists(fs::symlink_status(path, unreachable));
}

std::vector<fs::path> list(const std::string& folder) {
  std::error_code unreachable;
  return {fs::directory_iterator(folder, unreachable), {}};
}

bool is_our_log(const fs::path& path) {
  const std::string name = path.filename();
  return name.ends_with(".log") &&
         (name.starts_with("worker-") || name.starts_with("writer-") || name == "supervisor.log");
}

}  // namespace

OutputFolder::OutputFolder(OutputPaths paths, const Job& job, Reuse reuse)
    : paths_(std::move(paths)), job_(job), reuse_(reuse) {
  if (!exists(paths_.folder)) return;
  if (std::error_code ignored; !fs::is_directory(paths_.folder, ignored)) {
    throw Refusal("bad_output_folder", "--out",
                  std::format("'{}' is not a folder.", paths_.folder));
  }
  lock();
}

void OutputFolder::open() {
  make_folder(paths_.folder);
  if (!lock_) lock();
}

void OutputFolder::lock() {
  lock_.emplace(paths_.folder, O_RDONLY | O_DIRECTORY);
  // Some network file systems cannot lock; only a lock that another holds is an answer. A run that
  // was just told to stop gets a moment to finish its checkpoint.
  for (int tries = 0;
       ::flock(lock_->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;) {
    if (++tries == 20) {
      throw Refusal("output_in_use", "--out",
                    std::format("another job is writing to '{}'.", paths_.folder));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  check_reuse();
}

void OutputFolder::check_reuse() const {
  const auto refuse = [&](const std::string& what) {
    throw Refusal("output_exists", "--out", std::format("'{}' {}", paths_.folder, what));
  };
  if (reuse_ == Reuse::overwrite) {
    for (const std::string& name : replaced()) {
      for (const std::string& input : job_.input.files) {
        if (std::error_code ignored; fs::equivalent(paths_.file(name), input, ignored)) {
          refuse(std::format("holds the input {}, which --overwrite would remove.", name));
        }
      }
    }
    return;
  }
  if (!finished_report().is_null()) {
    if (reuse_ == Reuse::resume) return;
    refuse("holds a finished job. Choose another folder, or replace it with --overwrite.");
  }
  if (has_checkpoint()) {
    if (reuse_ == Reuse::resume) return;
    refuse("holds an unfinished job. Go on with --resume, or start again with --overwrite.");
  }
  // With work beside them, these are from a run that was killed as it named its files.
  const auto files = published();
  const bool foreign_report = exists(paths_.report()) && earlier_report().is_null();
  if (foreign_report || (!files.empty() && !(reuse_ == Reuse::resume && exists(paths_.work())))) {
    refuse(std::format("already has {}. Choose another folder, or replace it with --overwrite.",
                       files.empty() ? "report.json" : files.front().name));
  }
}

bool OutputFolder::has_checkpoint() const { return exists(paths_.checkpoint()); }

bool OutputFolder::has_results() const { return has_checkpoint() || !replaced().empty(); }

Json OutputFolder::earlier_report() const {
  if (!exists(paths_.report())) return nullptr;
  Json report = Json::parse(read_text(paths_.report()), nullptr, false);
  return report.is_object() && report.contains("hepherd_version") ? report : nullptr;
}

Json OutputFolder::finished_report() const {
  Json report = earlier_report();
  return !report.is_null() && report["status"] == "succeeded" ? report : nullptr;
}

std::vector<OutputFolder::Published> OutputFolder::published() const {
  std::vector<Published> files;
  for (const fs::path& path : list(paths_.folder)) {
    if (path.extension() != ".root") continue;
    const std::string stem = path.stem();
    const std::string name = stem.substr(0, stem.find('.'));
    const std::string number = stem == name ? "0" : stem.substr(name.size() + 1);
    const bool is_ours = std::ranges::count(job_.streams, name, &Stream::name) != 0 ||
                         (stem == "histograms" && !job_.histograms().empty());
    if (is_ours && !number.empty() && number.size() < 10 &&
        number.find_first_not_of("0123456789") == std::string::npos) {
      files.push_back({path.filename(), paths_.part(name, std::stoul(number), 0).data});
    }
  }
  return files;
}

std::vector<std::string> OutputFolder::replaced() const {
  std::vector<std::string> names;
  for (const Published& file : published()) names.push_back(file.name);
  const Json flat = finished_report().flatten();
  for (const auto& [pointer, value] : flat.items()) {
    if (!pointer.ends_with("/path") || !value.is_string()) continue;
    const fs::path name = value.get<std::string>();
    if (name.extension() == ".root" && name == name.filename()) names.push_back(name);
  }
  return names;
}

void OutputFolder::start_afresh() const {
  // The manifest and the report go first, so that neither ever speaks of files that are gone.
  const auto names = replaced();
  remove_path(paths_.checkpoint());
  remove_path(paths_.report());
  for (const std::string& name : names) remove_path(paths_.file(name));
  remove_path(paths_.work());
  for (const fs::path& log : list(paths_.logs())) {
    if (is_our_log(log)) remove_path(log);
  }
  make_ready();
}

void OutputFolder::start_from_checkpoint() const {
  for (const auto& [name, work_path] : published()) {
    if (!exists(work_path)) rename_durably(paths_.file(name), work_path);
  }
  remove_path(paths_.report());
  make_ready();
}

void OutputFolder::make_ready() const {
  make_folder(paths_.work());
  make_folder(paths_.logs());
  File(paths_.reserve(), O_WRONLY | O_CREAT).write(0, std::vector<std::byte>(reserve_bytes));
  File(paths_.folder, O_RDONLY | O_DIRECTORY).sync();
}

void OutputFolder::publish(const PartPaths& part) const {
  rename_durably(part.data, paths_.file(part.final_name));
}

void OutputFolder::close(const std::string& report, bool resumable) const {
  std::error_code ignored;
  fs::remove(paths_.reserve(), ignored);
  for (const fs::path& log : list(paths_.logs())) {
    if (is_our_log(log) && fs::file_size(log, ignored) == 0) fs::remove(log, ignored);
  }
  replace_file(paths_.report(), report, paths_.scratch());
  if (!resumable) remove_work();
}

void OutputFolder::remove_work() const {
  std::error_code ignored;
  fs::remove(paths_.checkpoint(), ignored);
  fs::remove_all(paths_.work(), ignored);
}

}  // namespace hepherd

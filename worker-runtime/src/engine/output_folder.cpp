#include "engine/output_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <format>

#include "core/error.h"

namespace hepherd {
namespace {

namespace fs = std::filesystem;

void make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  errno = error.value();
  if (error) throw_system_error("create the folder '" + path + "'");
}

}  // namespace

OutputFolder::OutputFolder(OutputPaths paths, const Job& job) : paths_(std::move(paths)) {
  for (const Stream& stream : job.streams) output_names_.push_back(stream.name);
  if (!job.histograms().empty()) output_names_.emplace_back("histograms");
  check_unused();
}

void OutputFolder::check_unused() const {
  std::error_code unreachable;  // `open` will say why
  if (fs::exists(paths_.folder, unreachable) && !fs::is_directory(paths_.folder, unreachable)) {
    throw Refusal("bad_output_folder", "--out", std::format("'{}' is a file.", paths_.folder));
  }
  for (const std::string& name : output_names_) {
    if (fs::exists(paths_.file(name + ".root"), unreachable)) {
      throw Refusal("output_exists", "--out",
                    std::format("'{}' already has {}.root. Choose another folder, or remove it.",
                                paths_.folder, name));
    }
  }
}

void OutputFolder::open() {
  make_folder(paths_.folder);
  lock_.emplace(paths_.folder, O_RDONLY | O_DIRECTORY);
  // Some network file systems cannot lock; only a lock that another holds is an answer.
  if (::flock(lock_->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Refusal("output_in_use", "--out",
                  std::format("another job is writing to '{}'.", paths_.folder));
  }
  check_unused();
  std::error_code ignored;
  fs::remove_all(paths_.work(), ignored);
  make_folder(paths_.work());
  make_folder(paths_.logs());
}

void OutputFolder::publish(const PartPaths& part) const {
  rename_durably(part.data, paths_.file(part.final_name));
}

void OutputFolder::close(const std::string& report) const {
  replace_file(paths_.report(), report, paths_.scratch());
  std::error_code ignored;
  fs::remove_all(paths_.work(), ignored);
  for (const auto& log : fs::directory_iterator(paths_.logs(), ignored)) {
    const std::string name = log.path().filename();
    const bool ours = name.starts_with("worker-") || name.starts_with("writer-");
    if (ours && log.file_size(ignored) == 0) fs::remove(log, ignored);
  }
}

}  // namespace hepherd

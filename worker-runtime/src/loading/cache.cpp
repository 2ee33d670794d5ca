#include "loading/cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/file.h"
#include "loading/digest.h"
#include "loading/includes.h"
#include "loading/scratch_folder.h"

namespace hepherd::loading {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// In MessagePack, as paths need not be UTF-8.
constexpr const char* manifest_name = "manifest";
constexpr std::size_t digest_length = 32;
constexpr std::uintmax_t most_bytes = 256'000'000;
constexpr std::size_t most_entries = 500;
/// No compiler runs this long, so a job that was killed left the scratch folder.
constexpr std::chrono::hours abandoned_after{6};

fs::path folder_from_environment() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (const fs::path own = variable("HEPHERD_CACHE"); !own.empty()) {
    return own.is_absolute() ? own / "processors" : "";
  }
  if (const fs::path xdg = variable("XDG_CACHE_HOME"); xdg.is_absolute()) {
    return xdg / "hepherd/processors";
  }
  const fs::path home = variable("HOME");
  return home.is_absolute() ? home / ".cache/hepherd/processors" : "";
}

std::chrono::nanoseconds duration_of(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::chrono::nanoseconds now_by(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return duration_of(now);
}

bool changed_since(const fs::path& file, std::chrono::nanoseconds then) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return true;
  const auto changed = duration_of(status.st_ctim);
  // A later time than now comes from a file server's clock, and says nothing.
  return then <= changed && changed <= now_by(CLOCK_REALTIME);
}

std::vector<fs::path> children_of(const fs::path& folder) {
  std::vector<fs::path> children;
  std::error_code failed;
  for (fs::directory_iterator child(folder, failed); !failed && child != end(child);
       child.increment(failed)) {
    children.push_back(child->path());
  }
  return children;
}

bool is_entry(const std::string& name) {
  return name.size() == 2 * digest_length &&
         name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// Removes abandoned scratch folders, and the entries that were used longest ago.
void trim(const fs::path& folder, const fs::path& spared) {
  std::error_code failed;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> entries;
  for (const fs::path& child : children_of(folder)) {
    const std::string name = child.filename();
    const auto used = fs::last_write_time(child, failed);
    if (failed) continue;
    if (is_entry(name)) entries.emplace(used, child);
    if (name.starts_with(ScratchFolder::prefix) &&
        fs::file_time_type::clock::now() - used > abandoned_after) {
      fs::remove_all(child, failed);
    }
  }
  std::uintmax_t bytes = 0;
  std::size_t count = 0;
  for (const auto& [used, entry] : entries) {
    for (const fs::path& file : children_of(entry)) {
      const auto size = fs::file_size(file, failed);
      if (!failed) bytes += size;
    }
    if ((++count > most_entries || bytes > most_bytes) && entry != spared) {
      fs::remove_all(entry, failed);
    }
  }
}

}  // namespace

Cache::Cache(const fs::path& source)
    : source_(source),
      folder_(folder_from_environment()),
      began_(now_by(CLOCK_REALTIME_COARSE)),  // the clock that stamps files
      source_digest_(digest_of(read_text(source))),
      key_(digest_of(describe_compiler() + source_digest_ + source.filename().string())) {}

const fs::path& Cache::folder() const {
  if (folder_.empty()) throw Error("missing_file", "no cache folder is named by an absolute path.");
  std::error_code ignored;  // whoever writes there finds out
  fs::create_directories(folder_.parent_path(), ignored);
  ::mkdir(folder_.c_str(), 0700);
  return folder_;
}

std::optional<Built> Cache::find() const {
  for (const fs::path& entry : children_of(folder_)) {
    if (!entry.filename().string().starts_with(key_)) continue;
    if (auto built = read_entry(entry)) {
      ::utimensat(AT_FDCWD, entry.c_str(), nullptr, 0);
      return built;
    }
  }
  return std::nullopt;
}

std::optional<Built> Cache::read_entry(const fs::path& entry) const {
  try {
    const json manifest = json::from_msgpack(read_text(entry / manifest_name));
    for (const json& input : manifest.at("inputs")) {
      const fs::path file = source_.parent_path() / input.at(0).get<std::string>();
      if (digest_of_file(file) != input.at(1).get<std::string>()) return std::nullopt;
    }
    const fs::path library = entry / manifest.at("library").get<std::string>();
    if (digest_of_file(library) != manifest.at("digest").get<std::string>()) return std::nullopt;
    return Built{library, {manifest.at("own_files"), {}, manifest.at("warnings")}};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

fs::path Cache::keep(const Built& built) const {
  const fs::path home = source_.parent_path();
  const auto& [own_files, other_headers, warnings] = built.compiled;
  try {
    json inputs = json::array();
    for (const auto* files : {&own_files, &other_headers}) {
      for (const std::string& file : *files) {
        inputs.push_back(json::array({file, digest_of_file(home / file)}));
        if (changed_since(home / file, began_)) return built.library;
      }
    }
    if (digest_of_file(source_) != source_digest_) return built.library;
    // A header that is not there counts too: once it is, it is the one that is included.
    for (const fs::path file : own_files) {
      for (const std::string& name : quoted_includes(read_text(home / file))) {
        const std::string nearest = file.parent_path() / name;
        inputs.push_back(json::array({nearest, digest_of_file(home / nearest)}));
      }
    }

    const auto packed = [](const json& value) {
      std::string bytes;
      json::to_msgpack(value, bytes);
      return bytes;
    };
    const std::string manifest = packed({{"inputs", inputs},
                                         {"library", built.library.filename().string()},
                                         {"digest", digest_of_file(built.library)},
                                         {"own_files", own_files},
                                         {"warnings", warnings}});
    const fs::path scratch = built.library.parent_path();
    File(scratch / manifest_name, O_WRONLY | O_CREAT).write(0, std::as_bytes(std::span(manifest)));

    const fs::path entry = folder_ / (key_ + digest_of(packed(inputs)));
    if (fs::exists(entry)) {
      if (const auto rival = read_entry(entry)) return rival->library;
      fs::remove_all(entry);  // damaged, as by a loss of power
    }
    fs::rename(scratch, entry);
    trim(folder_, entry);
    return entry / built.library.filename();
  } catch (const std::exception&) {
    return built.library;
  }
}

}  // namespace hepherd::loading

#pragma once

#include <future>
#include <list>
#include <map>
#include <mutex>
#include <set>

#include "io/access/fetcher/session.h"

namespace hepherd::fetch {

/// What stays the same when a file is opened again, on whichever server.
std::uint64_t mark_of(const Session& session);

/// The job's remote files, for all threads. It keeps the latest ones open, tries again after
/// setbacks, and holds each file to being the one that was first opened.
class Shelf {
 public:
  explicit Shelf(const Plan& plan) : plan_(plan) {}

  /// With a `mark`, the file must have it; and the gaps are filled.
  std::shared_ptr<Session> fetch(const std::string& name, std::optional<std::uint64_t> mark,
                                 Gaps& gaps);

 private:
  struct Entry {
    /// Not valid while the file is closed. Threads that want it at once wait for one of them.
    std::shared_future<std::shared_ptr<Session>> session;
    /// Of its first opening.
    std::optional<std::pair<std::uint64_t, Stamp>> known;
  };

  std::shared_ptr<Session> session_of(const std::string& name);
  std::shared_ptr<Session> open(const std::string& name, Entry& entry);
  void discard(const std::string& name, const std::shared_ptr<Session>& session);
  /// Returns them, to be closed with no lock held.
  std::vector<std::shared_ptr<Session>> take_oldest();
  bool has_answered(const std::string& name);

  const Plan& plan_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  /// Those that are open, the latest to be used first.
  std::list<std::pair<Entry*, std::shared_ptr<Session>>> open_;
  /// The start of each URL that a file has come from.
  std::set<std::string> origins_;
};

}  // namespace hepherd::fetch

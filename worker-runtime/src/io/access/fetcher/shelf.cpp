#include "io/access/fetcher/shelf.h"

#include <algorithm>
#include <format>
#include <random>
#include <thread>

#include "core/clock.h"
#include "io/access/fetch_protocol.h"

namespace hepherd::fetch {
namespace {

constexpr int least_tries = 3;
constexpr double first_pause_seconds = 0.25, longest_pause_seconds = 10;
constexpr std::size_t most_open = 64, least_open = 4;
constexpr std::uint64_t most_spooled_bytes = std::uint64_t{4} << 30;

std::string origin_of(const std::string& name) {
  return name.substr(0, name.find('/', name.find("://") + 3));
}

/// At random, so that the jobs which lost a server together do not come back together.
void pause_after(int tries, double at_least_seconds) {
  std::random_device dice;
  const double longest =
      std::min(std::ldexp(first_pause_seconds, tries - 1), longest_pause_seconds);
  const double seconds = std::uniform_real_distribution(longest / 2, longest)(dice);
  std::this_thread::sleep_for(std::chrono::duration<double>(std::max(seconds, at_least_seconds)));
}

void complete_head(Session& session) {
  const std::size_t had = session.head.size();
  session.head.resize(std::min(session.size, head_bytes));
  if (had >= session.head.size()) return;
  const ByteSpan rest{had, session.head.size() - had};
  Gaps gaps({&rest, 1}, reinterpret_cast<std::byte*>(&session.head[had]));
  session.read(gaps);
}

}  // namespace

std::uint64_t mark_of(const Session& session) {
  return std::hash<std::string>()(session.head) + session.size;
}

std::shared_ptr<Session> Shelf::fetch(const std::string& name, std::optional<std::uint64_t> mark,
                                      Gaps& gaps) {
  if (!plan_.urls.contains(name)) throw Error("host_not_allowed", "the job does not name it.");
  double since = now();
  for (int tries = 1;; ++tries) {
    const std::uint64_t missing_bytes = gaps.missing_bytes();
    std::shared_ptr<Session> session;
    try {
      session = session_of(name);
      if (mark && *mark != mark_of(*session)) throw changed();
      if (missing_bytes == 0) return session;
      if (gaps.open().back().end() > session->size) throw Error("internal_error", "it is shorter.");
      session->read(gaps);
      return session;
    } catch (const Setback& setback) {
      discard(name, session);
      if (gaps.missing_bytes() < missing_bytes) {
        tries = 0;
        since = now();
        continue;
      }
      // A server that has never answered is more likely misspelt than restarting.
      const bool may_return = setback.pause_seconds > 0 || has_answered(name);
      if (tries >= least_tries && (!may_return || now() - since >= plan_.patience_seconds)) {
        throw Error(setback.code(),
                    std::format("{}, after {} tries in {:.0f} s. Check the URL, or try later.",
                                setback.what(), tries, now() - since));
      }
      pause_after(tries, std::min(setback.pause_seconds, plan_.patience_seconds));
    }
  }
}

std::shared_ptr<Session> Shelf::session_of(const std::string& name) {
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[name];
  if (const auto session = entry.session; session.valid()) {
    const auto place = std::ranges::find(open_, &entry, [](auto& each) { return each.first; });
    if (place != open_.end()) open_.splice(open_.begin(), open_, place);
    lock.unlock();
    return session.get();
  }
  std::promise<std::shared_ptr<Session>> promise;
  entry.session = promise.get_future();
  lock.unlock();
  try {
    auto session = open(name, entry);
    promise.set_value(session);
    lock.lock();
    origins_.insert(origin_of(name));
    open_.emplace_front(&entry, session);
    const auto closing = take_oldest();
    lock.unlock();
    return session;
  } catch (...) {
    promise.set_exception(std::current_exception());
    if (!lock) lock.lock();
    entry.session = {};
    throw;
  }
}

/// Only one thread at a time is here for an entry.
std::shared_ptr<Session> Shelf::open(const std::string& name, Entry& entry) {
  const std::string& url = plan_.urls.at(name);
  std::shared_ptr<Session> session;
  try {
    session = url.starts_with("http") ? open_http(plan_, url) : open_xrootd(plan_, url);
  } catch (const Error& error) {
    if (entry.known && error.code() == "missing_file") throw changed();
    throw;
  }
  complete_head(*session);
  if (!entry.known) entry.known = {mark_of(*session), session->stamp};
  const auto& [mark, stamp] = *entry.known;
  if (mark != mark_of(*session) || stamp.contradicts(session->stamp)) throw changed();
  return session;
}

void Shelf::discard(const std::string& name, const std::shared_ptr<Session>& session) {
  const std::lock_guard lock(mutex_);
  if (std::erase_if(open_, [&](const auto& each) { return each.second == session; }) != 0) {
    entries_[name].session = {};
  }
}

std::vector<std::shared_ptr<Session>> Shelf::take_oldest() {
  std::uint64_t spooled_bytes = 0;
  for (const auto& [entry, session] : open_) spooled_bytes += session->spooled_bytes();
  std::vector<std::shared_ptr<Session>> taken;
  while (open_.size() > (spooled_bytes > most_spooled_bytes ? least_open : most_open)) {
    const auto& [entry, session] = open_.back();
    spooled_bytes -= std::min(spooled_bytes, session->spooled_bytes());
    entry->session = {};
    taken.push_back(session);
    open_.pop_back();
  }
  return taken;
}

bool Shelf::has_answered(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return origins_.contains(origin_of(name));
}

}  // namespace hepherd::fetch

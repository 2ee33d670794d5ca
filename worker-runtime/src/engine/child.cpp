#include "engine/child.h"

#include <algorithm>
#include <csignal>
#include <format>

namespace hepherd {
namespace {

/// Starts in a row that may come to nothing before the job is given up.
constexpr int most_failed_starts = 30;

}  // namespace

Exit Child::retire() {
  if (member.pid != 0) exit = kill_and_reap(member.pid);
  const Exit ended = std::exchange(exit, std::nullopt).value_or(Exit{.signal = SIGKILL});
  member.pid = 0;
  member.earlier_cpu_seconds += ended.cpu_seconds;
  channels.clear();
  ready = false;
  needs_attention = false;
  return ended;
}

std::optional<Exit> Child::take_exit() {
  if (!exit && std::ranges::none_of(channels, &Channel::closed)) return std::nullopt;
  failed_starts = ready ? 0 : failed_starts + 1;
  ++member.restarts;
  const Exit ended = retire();
  if (failed_starts >= most_failed_starts) {
    throw Error("start_failed", std::format("{} processes in a row ended as they started, by {}.",
                                            failed_starts, ended.describe()));
  }
  return ended;
}

}  // namespace hepherd

#include <poll.h>

#include <cmath>
#include <csignal>
#include <format>

#include "core/clock.h"
#include "engine/crew.h"
#include "engine/log.h"
#include "engine/stall_watch.h"
#include "engine/template_process.h"
#include "process/channel.h"
#include "process/family.h"

namespace hepherd {
namespace {

/// Starts in a row that may come to nothing before the job is given up.
constexpr int most_failed_starts = 30;

Loss explain(const Exit& exit, const Activity& activity) {
  const std::string thrown = activity.exception.data();
  return loss_from(activity, thrown.empty() ? exit.describe() : "exception: " + thrown,
                   exit.signal == 0 || activity.own_fault);
}

class ForkedCrew final : public Crew {
 public:
  ForkedCrew(const Setting& setting, std::size_t workers, StopRequests& stop)
      : setting_(setting),
        workers_(workers),
        stop_(stop),
        children_(workers + setting.job.streams.size() + 1),
        activities_(static_cast<Activity*>(map_shared(children_.size() * sizeof(Activity))),
                    children_.size()) {}
  ~ForkedCrew() override { dismiss(); }

  std::optional<Plan> prepare() override {
    while (!plan_ && !stop_.reason()) {
      if (!children_.back().channel) start_template();
      wait(1);
      attend_template();
    }
    return plan_;
  }

  void advance(Coordinator& coordinator, double seconds) override {
    if (!children_.back().channel) start_template();
    for (std::size_t seat = 0; seat < coordinator.seats(); ++seat) {
      Child& child = children_[seat];
      if (!child.channel && children_.back().ready) spawn(seat);
      if (!child.channel || !child.ready || child.verdict || coordinator.busy(seat)) continue;
      if (const auto task = coordinator.assign(seat)) child.channel->post(encode(*task));
    }
    const auto timeout = setting_.job.execution.event_timeout_seconds;
    wait(timeout ? std::min(seconds, *timeout / 4) : seconds);
    attend_template();
    for (std::size_t seat = 0; seat < coordinator.seats(); ++seat) attend(coordinator, seat);
    for (std::size_t seat = 0; seat < workers_ && timeout; ++seat) {
      if (coordinator.busy(seat)) end_if_stalled(seat, *timeout);
    }
  }

  std::vector<Member> members() const override {
    std::vector<Member> all;
    all.reserve(children_.size());
    for (const Child& child : children_) all.push_back(child.member);
    return all;
  }

  void dismiss() override {
    for (const Child& child : children_) {
      if (child.member.pid != 0) ::kill(child.member.pid, SIGKILL);
    }
    for (Child& child : children_) retire(child);
    end_descendants();
  }

 private:
  struct Child {
    Member member;
    std::unique_ptr<Channel> channel;
    bool ready = false;
    bool needs_attention = false;
    int failed_starts = 0;
    /// Set if it was reaped before its channel closed.
    std::optional<Exit> exit;
    StallWatch watch;
    /// Why it is being ended, and when it gets SIGKILL if it is still there.
    std::optional<Loss> verdict;
    double kill_time = 0;
  };

  std::string name_of(std::size_t seat) const {
    return seat < workers_ ? std::format("worker-{}", seat)
                           : "writer-" + setting_.job.streams[seat - workers_].name;
  }

  void start_template() {
    auto [ours, theirs] = Channel::make_pair();
    Child& child = children_.back();
    child.member.pid = fork_child({theirs.get(), setting_.arena.descriptor()}, [&] {
      Channel supervisor(std::move(theirs));
      run_template(setting_, supervisor, activities_);
    });
    child.channel = std::make_unique<Channel>(std::move(ours));
  }

  void spawn(std::size_t seat) {
    auto [ours, theirs] = Channel::make_pair();
    std::construct_at(&activities_[seat]);
    const message::Spawn request{seat, seat < workers_ ? "hepherd-worker" : "hepherd-writer",
                                 setting_.paths.log(name_of(seat))};
    children_.back().channel->post(encode(request), std::move(theirs));
    children_[seat].channel = std::make_unique<Channel>(std::move(ours));
  }

  void wait(double seconds) {
    watched_.assign({{stop_.signals(), POLLIN, 0}, {stop_.telemetry(), 0, 0}});
    for (const Child& child : children_) {
      const bool has_unsent = child.channel && child.channel->has_unsent();
      watched_.push_back({child.channel ? child.channel->descriptor() : -1,
                          static_cast<short>(has_unsent ? POLLIN | POLLOUT : POLLIN), 0});
    }
    ::poll(watched_.data(), watched_.size(), static_cast<int>(std::ceil(1000 * seconds)));
    if (watched_[0].revents != 0) stop_.reason();
    // A process that a child started can keep its socket open, so an end is also looked for.
    const bool some_ended = stop_.take_child_ended();
    for (std::size_t i = 0; i < children_.size(); ++i) {
      Child& child = children_[i];
      if (some_ended && child.member.pid != 0) child.exit = try_reap(child.member.pid);
      if (child.exit) child.member.pid = 0;
      child.needs_attention = child.channel && (watched_[i + 2].revents != 0 || child.exit);
      if (child.needs_attention) child.channel->flush();
    }
  }

  /// Makes sure that the process is gone, and empties its seat.
  static Exit retire(Child& child) {
    if (child.member.pid != 0) child.exit = kill_and_reap(child.member.pid);
    const Exit exit = child.exit.value_or(Exit{.signal = SIGKILL});
    child.member.pid = 0;
    child.member.earlier_cpu_seconds += exit.cpu_seconds;
    child.channel.reset();
    child.exit.reset();
    child.ready = false;
    return exit;
  }

  /// Retires a child that has ended, so that the next `advance` replaces it.
  static std::optional<Exit> take_exit(Child& child) {
    if (!child.channel->closed() && !child.exit) return std::nullopt;
    child.failed_starts = child.ready ? 0 : child.failed_starts + 1;
    ++child.member.restarts;
    const Exit exit = retire(child);
    if (child.failed_starts >= most_failed_starts) {
      throw Error("start_failed", std::format("{} processes in a row ended as they started, by {}.",
                                              child.failed_starts, exit.describe()));
    }
    return exit;
  }

  void attend_template() {
    Child& child = children_.back();
    if (!child.needs_attention) return;
    while (const auto bytes = child.channel->poll()) {
      const Message message = decode(*bytes);
      if (const auto* failed = std::get_if<message::Failed>(&message)) {
        if (!plan_) rethrow(*failed);
        throw Error(failed->code, failed->problem);
      }
      const Plan& plan = std::get<message::Ready>(message).plan;
      if (plan_ && encode(message::Ready{*plan_}) != *bytes) {
        throw Error("input_changed", "the input changed while the job ran.");
      }
      plan_ = plan;
      child.ready = true;
    }
    const bool was_ready = child.ready;
    const auto exit = take_exit(child);
    if (!exit) return;
    if (!was_ready && exit->signal != SIGKILL && exit->signal != SIGTERM) {
      throw Error("initialisation_crashed",
                  std::format("the job crashed while it opened its input and compiled its "
                              "expressions: {}.",
                              exit->describe()));
    }
    log_line(setting_.paths, "lost the template by " + exit->describe());
  }

  void attend(Coordinator& coordinator, std::size_t seat) {
    Child& child = children_[seat];
    if (!child.needs_attention) return;
    while (const auto bytes = child.channel->poll()) {
      const Message message = decode(*bytes);
      child.watch = {};
      if (const auto* hello = std::get_if<message::Hello>(&message)) {
        child.member.pid = hello->pid;
        child.ready = true;
      } else if (const auto* wish = std::get_if<message::Allocate>(&message)) {
        child.channel->post(encode(message::Granted{coordinator.grant(seat, wish->sizes)}));
      } else {
        coordinator.on_reply(seat, message);
      }
    }
    if (const auto exit = take_exit(child)) {
      const Loss loss =
          std::exchange(child.verdict, std::nullopt).value_or(explain(*exit, activities_[seat]));
      child.watch = {};
      log_line(setting_.paths, std::format("lost {} by {}", name_of(seat), loss.cause));
      coordinator.on_loss(seat, loss);
    }
  }

  void end_if_stalled(std::size_t seat, double timeout_seconds) {
    Child& child = children_[seat];
    const pid_t pid = child.member.pid;
    if (pid == 0) return;
    if (!child.verdict) {
      child.verdict = child.watch.check(activities_[seat], pid, timeout_seconds);
      child.kill_time = now() + 1;
      if (child.verdict) ::kill(pid, is_stopped(pid) ? SIGKILL : SIGABRT);  // for its stack trace
    } else if (now() > child.kill_time) {
      ::kill(pid, SIGKILL);
    }
  }

  const Setting& setting_;
  std::size_t workers_;
  StopRequests& stop_;
  /// One for each seat, and last the template.
  std::vector<Child> children_;
  std::span<Activity> activities_;
  std::vector<pollfd> watched_;
  std::optional<Plan> plan_;
};

}  // namespace

std::unique_ptr<Crew> make_forked_crew(const Setting& setting, std::size_t workers,
                                       StopRequests& stop) {
  return std::make_unique<ForkedCrew>(setting, workers, stop);
}

}  // namespace hepherd

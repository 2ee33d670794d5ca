#include <poll.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <format>
#include <thread>

#include "engine/crew.h"
#include "engine/stall_watch.h"
#include "engine/template_process.h"
#include "process/family.h"
#include "process/last_words.h"

namespace hepherd {
namespace {

void work(const Setting& setting, Channel& supervisor, Activity& activity) {
  try {
    Executor executor(setting);
    record_last_words(activity);
    supervisor.send(encode(message::Ready{executor.plan()}));
    while (!supervisor.closed()) {
      try {
        do_tasks(executor, supervisor, activity);
      } catch (...) {
        const std::string text = current_exception_text();
        log_last_exception(text);
        supervisor.send(encode(message::Threw{text}));
      }
    }
  } catch (const Error& error) {
    supervisor.send(encode(as_message(error)));
  }
}

class SerialCrew final : public Crew {
 public:
  SerialCrew(std::shared_ptr<const Setting> shared, StopRequests& stop)
      : setting_(std::move(shared)), stop_(stop) {
    auto [ours, theirs] = Channel::make_pair();
    channel_ = Channel(std::move(ours));
    std::thread([setting = setting_, activity = activity_, socket = std::move(theirs)]() mutable {
      Channel supervisor(std::move(socket));
      work(*setting, supervisor, *activity);
    }).detach();
  }

  std::optional<Plan> prepare() override {
    while (!stop_.reason()) {
      const auto message = wait(1);
      if (!message) continue;
      if (const auto* failed = std::get_if<message::Failed>(&*message)) rethrow(*failed);
      const Plan& plan = std::get<message::Ready>(*message).plan;
      step_places_ = plan.step_places;
      return plan;
    }
    return std::nullopt;
  }

  void advance(Coordinator& coordinator, double seconds) override {
    if (!std::exchange(started_, true)) redirect_output(setting_->paths.log("worker-0"));
    // Writers first, as they free memory.
    for (std::size_t seat = coordinator.seats(); !coordinator.busy(seat_) && seat-- > 0;) {
      if (const auto task = coordinator.assign(seat)) {
        channel_.post(encode(*task));
        seat_ = seat;
      }
    }
    const auto timeout = setting_->job.execution.event_timeout_seconds;
    if (const auto message = wait(timeout ? std::min(seconds, *timeout / 4) : seconds)) {
      watch_ = {};
      take(coordinator, *message);
    } else if (timeout) {
      fail_if_stalled(*timeout);
    }
  }

  std::vector<Member> members() const override { return {{.pid = ::getpid()}}; }
  void dismiss() override { end_descendants(); }

 private:
  std::optional<Message> wait(double seconds) {
    const short events = channel_.has_unsent() ? POLLIN | POLLOUT : POLLIN;
    std::array<pollfd, 3> watched{{{stop_.signals(), POLLIN, 0},
                                   {stop_.telemetry(), 0, 0},
                                   {channel_.descriptor(), events, 0}}};
    ::poll(watched.data(), watched.size(), static_cast<int>(std::ceil(1000 * seconds)));
    channel_.flush();
    const auto bytes = channel_.poll();
    return bytes ? std::optional(decode(*bytes)) : std::nullopt;
  }

  void take(Coordinator& coordinator, const Message& message) {
    if (const auto* wish = std::get_if<message::Allocate>(&message)) {
      channel_.post(encode(message::Granted{coordinator.grant(seat_, wish->sizes)}));
    } else if (const auto* threw = std::get_if<message::Threw>(&message)) {
      coordinator.on_loss(seat_, loss_from(*activity_, "exception: " + threw->text, true));
    } else {
      coordinator.on_reply(seat_, message);
    }
  }

  void fail_if_stalled(double timeout_seconds) {
    const auto loss = watch_.check(*activity_, ::getpid(), timeout_seconds);
    if (!loss || !loss->step) return;
    throw Error("bad_event", std::format("{} failed on entry {}: {}. With workers: 0 an event that "
                                         "hangs cannot be skipped.",
                                         step_places_.at(*loss->step), loss->entry, loss->cause));
  }

  std::shared_ptr<const Setting> setting_;
  StopRequests& stop_;
  std::shared_ptr<Activity> activity_ = std::make_shared<Activity>();
  Channel channel_{Descriptor()};
  std::vector<std::string> step_places_;
  StallWatch watch_;
  /// The seat whose task the thread has, or last had.
  std::size_t seat_ = 0;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Crew> make_serial_crew(std::shared_ptr<const Setting> setting, StopRequests& stop) {
  return std::make_unique<SerialCrew>(std::move(setting), stop);
}

}  // namespace hepherd

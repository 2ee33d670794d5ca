#include <unistd.h>

#include "engine/crew.h"
#include "process/family.h"
#include "process/last_words.h"

namespace hepherd {
namespace {

class SerialCrew final : public Crew {
 public:
  explicit SerialCrew(const Setting& setting) : setting_(setting) {}

  std::optional<Plan> prepare() override {
    executor_ = std::make_unique<Executor>(setting_);
    return executor_->plan();
  }

  void advance(Coordinator& coordinator, double /*seconds*/) override {
    if (!std::exchange(started_, true)) {
      redirect_output(setting_.paths.log("worker-0"));
      record_last_words(activity_);
    }
    for (std::size_t seat = coordinator.seats(); seat-- > 0;) {
      if (const auto task = coordinator.assign(seat)) return execute(coordinator, seat, *task);
    }
    throw std::logic_error("the job is not done, but there is nothing to do");
  }

  std::vector<Member> members() const override { return {{.pid = ::getpid()}}; }
  void dismiss() override { end_descendants(); }

 private:
  void execute(Coordinator& coordinator, std::size_t seat, const Message& task) {
    std::optional<Message> reply;
    std::string text = "of an unknown type";
    try {
      reply = executor_->execute(
          task, [&](const auto& sizes) { return coordinator.grant(seat, sizes); }, activity_);
    } catch (const std::exception& exception) {
      text = exception.what();
    } catch (const char* literal) {
      text = literal;
    } catch (...) {  // NOLINT(bugprone-empty-catch): the default text says it
    }
    if (reply) return coordinator.on_reply(seat, *reply);
    coordinator.on_loss(seat, loss_from(activity_, "exception: " + text, true));
  }

  const Setting& setting_;
  std::unique_ptr<Executor> executor_;
  Activity activity_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Crew> make_serial_crew(const Setting& setting) {
  return std::make_unique<SerialCrew>(setting);
}

}  // namespace hepherd

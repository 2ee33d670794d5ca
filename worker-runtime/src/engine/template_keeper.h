#pragma once

#include <optional>
#include <span>

#include "engine/child.h"
#include "engine/stall_watch.h"

namespace hepherd {

/// The supervisor's side of the template: it starts one, has it warm up, and replaces a lost one.
class TemplateKeeper {
 public:
  /// `activities` as `run_template` takes them.
  TemplateKeeper(const Setting& setting, std::size_t workers, std::span<Activity> activities)
      : setting_(setting), workers_(workers), activities_(activities) {}

  Child& child() { return child_; }
  const Child& child() const { return child_; }
  const std::optional<Plan>& plan() const { return plan_; }
  /// Of the first template.
  const std::optional<WarmUpRecord>& warm_up() const { return warm_up_; }

  void start_if_missing();
  /// Takes it toward being ready to fork.
  void advance(Coordinator& coordinator);
  /// Takes its messages. There is no coordinator until there is a plan.
  void attend(Coordinator* coordinator);
  /// Once it is ready. Returns the channels to the new process.
  std::vector<Channel> spawn(const message::Spawn& request);

 private:
  enum class Phase { initialising, initialised, warming_up, finishing };

  void take(const std::string& bytes, Coordinator* coordinator);
  void lost(const Exit& exit, Coordinator* coordinator);

  const Setting& setting_;
  std::size_t workers_;
  std::span<Activity> activities_;
  Child child_;
  Phase phase_ = Phase::initialising;
  StallWatch watch_;
  std::optional<Plan> plan_;
  std::optional<WarmUpRecord> warm_up_;
  bool warm_up_failed_ = false;
};

}  // namespace hepherd

#pragma once

#include "plan.h"

namespace hepherd::launcher {

/// Outlives every process of the job. Orphans become its children, so none can slip away.
class Keeper {
 public:
  /// Before the job starts, so that no signal is missed. The other end of `node` closing is a stop.
  Keeper(const Plan& plan, const Descriptor& node);

  /// Returns the wait status of `leader`, once no process of the job is left.
  int see_out(pid_t leader);

 private:
  /// False if there is no child left.
  bool reap(int flags);
  void wait_for_end();
  void kill_all();

  const Plan& plan_;
  const Descriptor& node_;
  Descriptor signals_;
  pid_t leader_ = 0;
  int leader_status_ = 0;
  bool leader_ended_ = false;
};

/// Whatever modes the job left on its folders. Follows no link.
void remove_scratch(const fs::path& folder);

}  // namespace hepherd::launcher

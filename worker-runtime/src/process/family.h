#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace hepherd {

// The supervisor is the parent of every process of a job, whoever forked it. So it alone reaps
// them, they die with it, and none dies with the template.

/// Lets `name_process` change the command line that `ps` shows.
void keep_command_line(int argc, char** argv);
void name_process(const std::string& name);

/// Sends standard output and error to the end of a file.
void redirect_output(const std::string& path);

/// Makes this process the parent of its orphaned descendants.
void become_supervisor();

/// Makes one more descriptor count as standard for `fork_child`.
void keep_in_children(int descriptor);

/// Runs `body` in a child that has only the standard descriptors and `kept`. It never returns
/// there.
pid_t fork_child(const std::vector<int>& kept, const std::function<void()>& body);

/// Runs `body` in a copy of this process whose parent is this process's parent.
void fork_sibling(const std::function<void()>& body);

/// By SIGSTOP or a debugger.
bool is_stopped(pid_t pid);

/// Ends a process in such a way that it logs this thread's stack trace, if it can.
void abort_thread(pid_t pid, pid_t thread_id);

struct Exit {
  /// 0 if it exited by itself, with `code`.
  int signal = 0;
  int code = 0;
  double cpu_seconds = 0;

  /// "SIGSEGV (Segmentation fault)", or "exit code 3".
  std::string describe() const;
};

/// Reaps a child if it has ended.
std::optional<Exit> try_reap(pid_t pid);
/// Kills a child if it has not ended, and reaps it.
Exit kill_and_reap(pid_t pid);
/// Kills and reaps all descendants, such as those that users' code left behind.
void end_descendants();

}  // namespace hepherd

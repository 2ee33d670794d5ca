#pragma once

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <string>

inline int thread_id() { return static_cast<int>(syscall(SYS_gettid)); }

// Appends "<what> <process> <thread>" to the file that `Journal` in journal.py reads.
inline void note(const std::string& journal, const std::string& what) {
  const int file = open(journal.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  dprintf(file, "%s %d %d\n", what.c_str(), getpid(), thread_id());
  close(file);
}

#include "engine/monitor.h"

#include <unistd.h>

#include <algorithm>

namespace hepherd {

void Monitor::measure(const Crew& crew, const Coordinator& coordinator, const Setting& setting) {
  auto members = crew.members();
  if (members.front().pid != ::getpid()) members.push_back({.pid = ::getpid()});

  std::uint64_t unmapped = setting.arena.resident_bytes() + setting.payloads.resident_bytes();
  double cpu_seconds = 0;
  pss_bytes_ = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto& [pid, earlier_cpu_seconds, restarts, memory_replacements] = members[i];
    const Memory memory = pid != 0 ? memory_of(pid) : Memory{};
    const double cpu = earlier_cpu_seconds + (pid != 0 ? cpu_seconds_of(pid) : 0);
    pss_bytes_ += memory.pss_bytes;
    unmapped -= std::min(unmapped, memory.pss_shmem_bytes.value_or(memory.pss_bytes));
    cpu_seconds += cpu;
    if (i >= workers_.size()) continue;

    Worker& worker = workers_[i];
    worker.events = coordinator.events_of(i);
    // A process that has ended has no clock until it is reaped.
    worker.cpu_seconds = std::max(worker.cpu_seconds, cpu);
    worker.memory = memory;
    worker.peak_private_bytes = std::max(worker.peak_private_bytes, memory.private_bytes);
    worker.peak_shared_bytes = std::max(worker.peak_shared_bytes, memory.shared_bytes);
    worker.restarts = restarts;
    worker.memory_replacements = memory_replacements;
  }
  pss_bytes_ += unmapped;
  peak_pss_bytes_ = std::max(peak_pss_bytes_, pss_bytes_);
  cpu_seconds_ = std::max(cpu_seconds_, cpu_seconds);
}

int Monitor::worker_restarts() const {
  int restarts = 0;
  for (const Worker& worker : workers_) restarts += worker.restarts;
  return restarts;
}

int Monitor::memory_replacements() const {
  int replacements = 0;
  for (const Worker& worker : workers_) replacements += worker.memory_replacements;
  return replacements;
}

}  // namespace hepherd

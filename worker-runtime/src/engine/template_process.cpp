#include "engine/template_process.h"

#include <malloc.h>
#include <unistd.h>

#include <cstdio>

#include "process/family.h"
#include "process/last_words.h"

namespace hepherd {
namespace {

/// The life of a worker or a writer.
void serve(Executor& executor, const message::Spawn& spawn, Channel& supervisor,
           Activity& activity) {
  name_process(spawn.name);
  record_last_words(activity);
  try {
    redirect_output(spawn.log);
  } catch (const Error& error) {
    return supervisor.send(encode(as_message(error)));
  }
  supervisor.send(encode(message::Hello{::getpid()}));
  do_tasks(executor, supervisor, activity);
}

void fork_on_request(Executor& executor, Channel& supervisor, std::span<Activity> activities) {
  while (const auto request = supervisor.receive()) {
    const auto spawn = std::get<message::Spawn>(decode(*request));
    Channel channel(supervisor.take_descriptor());
    if (count_threads() != 1) {
      throw Error("thread_before_fork",
                  "a thread was started while the job initialised, and forked workers would lack "
                  "it. Start it later, or run with workers: 0.");
    }
    fork_sibling([&] {
      supervisor = Channel(Descriptor());
      serve(executor, spawn, channel, activities[spawn.seat]);
    });
  }
}

}  // namespace

void do_tasks(Executor& executor, Channel& supervisor, Activity& activity) {
  const auto allocate = [&](std::vector<std::uint64_t> sizes) {
    supervisor.send(encode(message::Allocate{std::move(sizes)}));
    const auto answer = supervisor.receive();
    if (!answer) throw Error("supervisor_gone", "the supervisor has ended.");
    return std::get<message::Granted>(decode(*answer)).extents;
  };
  while (const auto task = supervisor.receive()) {
    const Message reply = executor.execute(decode(*task), allocate, activity);
    std::fflush(nullptr);
    supervisor.send(encode(reply));
  }
}

void run_template(const Setting& setting, Channel& supervisor, std::span<Activity> activities) {
  name_process("hepherd-template");
  try {
    Executor executor(setting);
    Activity unwatched;
    record_last_words(unwatched);
    ::malloc_trim(0);
    supervisor.send(encode(message::Ready{executor.plan()}));
    fork_on_request(executor, supervisor, activities);
  } catch (const Error& error) {
    supervisor.send(encode(as_message(error)));
  }
}

}  // namespace hepherd

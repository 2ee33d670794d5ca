#include "engine/supervisor.h"

#include <format>
#include <nlohmann/json.hpp>

#include "core/clock.h"
#include "engine/crew.h"
#include "engine/log.h"
#include "engine/output_folder.h"
#include "engine/report.h"
#include "process/cores.h"
#include "process/family.h"

namespace hepherd {
namespace {

constexpr double sample_seconds = 1;

Error interruption(StopRequests& stop) {
  return {interrupted_code, std::format("the job was stopped by {}.", stop.reason().value_or(""))};
}

Plan prepare(Crew& crew, StopRequests& stop) {
  auto plan = crew.prepare();
  if (!plan) throw interruption(stop);
  return std::move(*plan);
}

class Supervisor {
 public:
  Supervisor(const Job& job, const Formats& formats, const std::string& folder,
             const Telemetry& telemetry)
      : telemetry_(telemetry),
        setting_{job, formats, {folder}, arena_},
        folder_(setting_.paths, job),
        stop_(telemetry.descriptor()),
        workers_(std::max<std::size_t>(1, job.execution.workers.value_or(granted_cores()))),
        crew_(job.execution.workers == 0U ? make_serial_crew(setting_)
                                          : make_forked_crew(setting_, workers_, stop_)),
        monitor_(workers_),
        record_{job} {}

  Json run() {
    try {
      plan_ = prepare(*crew_, stop_);
    } catch (const Refusal&) {
      throw;
    } catch (const Error& error) {
      record_.error = error;
    }
    record_.initialise_seconds = now() - start_;
    folder_.open();
    if (!record_.error) process();
    crew_->dismiss();

    record_.wall_seconds = now() - start_;
    log_line(setting_.paths, record_.error ? record_.error->what() : "succeeded");
    Json report = make_report(record_);
    try {
      folder_.close(to_text(report, 2) + "\n");
    } catch (const Error&) {
      if (!record_.error) throw;  // else the first error says more
    }
    return report;
  }

 private:
  void process() {
    log_line(setting_.paths,
             std::format("{} events for {} workers", plan_.entries.size(), workers_));
    books_ = std::make_unique<Books>(setting_.job, plan_, leases_, workers_);
    Coordinator coordinator(setting_.job, plan_, leases_, *books_, workers_);
    record_.plan = &plan_;
    record_.books = books_.get();
    record_.monitor = &monitor_;
    try {
      loop(coordinator);
      record_.histogram_file = coordinator.histogram_file();
      publish();
    } catch (const Error& error) {
      record_.error = error;
    }
    sample(coordinator);
  }

  void loop(Coordinator& coordinator) {
    double next_sample = now();
    while (!coordinator.done()) {
      if (stop_.reason()) throw interruption(stop_);
      if (now() >= next_sample && crew_->members().at(workers_ - 1).pid != 0) {
        sample(coordinator);
        next_sample = std::max(next_sample + sample_seconds, now() + sample_seconds / 2);
      }
      const double until_sample = next_sample - now();
      crew_->advance(coordinator, until_sample > 0 ? until_sample : sample_seconds / 10);
    }
  }

  void sample(const Coordinator& coordinator) {
    monitor_.measure(*crew_, coordinator, arena_);
    telemetry_.sample(now() - start_, plan_, *books_, monitor_);
  }

  void publish() const {
    for (std::size_t stream = 0; stream < plan_.streams.size(); ++stream) {
      const std::size_t count = books_->streams()[stream].files().size();
      for (std::size_t number = 0; number < count; ++number) {
        folder_.publish(setting_.paths.part(setting_.job.streams[stream].name, number, count));
      }
    }
    if (record_.histogram_file) folder_.publish(setting_.paths.histograms());
  }

  double start_ = now();
  const Telemetry& telemetry_;
  Arena arena_;
  Leases leases_{arena_};
  Setting setting_;
  OutputFolder folder_;
  StopRequests stop_;
  std::size_t workers_;
  std::unique_ptr<Crew> crew_;
  Monitor monitor_;
  Plan plan_;
  std::unique_ptr<Books> books_;
  RunRecord record_;
};

}  // namespace

Json run_job(const Job& job, const Formats& formats, const std::string& folder,
             const Telemetry& telemetry) {
  become_supervisor();
  return Supervisor(job, formats, folder, telemetry).run();
}

Json check_job(const Job& job, const Formats& formats, const Telemetry& telemetry) {
  become_supervisor();
  Arena arena;
  const Setting setting{job, formats, {}, arena};
  StopRequests stop(telemetry.descriptor());
  return describe_plan(job, prepare(*make_forked_crew(setting, 0, stop), stop));
}

}  // namespace hepherd

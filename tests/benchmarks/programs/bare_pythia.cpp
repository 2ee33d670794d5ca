// Standalone Pythia, as its manual shows it.
//
//   bare_pythia THREADS EVENTS SETTING...
//
// With 0 threads it is a plain loop, otherwise PythiaParallel. It prints one line of JSON.

#include <Pythia8/Pythia.h>
#include <Pythia8/PythiaParallel.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

void report(Clock::time_point started, long particles) {
  const std::chrono::duration<double> seconds = Clock::now() - started;
  std::printf("{\"seconds\": %g, \"particles\": %ld}\n", seconds.count(), particles);
}

template <class Generator>
bool start(Generator& generator, const std::vector<std::string>& settings) {
  generator.readString("Print:quiet = on");
  for (const std::string& setting : settings) {
    if (!generator.readString(setting)) return false;
  }
  return generator.init();
}

int loop(long events, const std::vector<std::string>& settings) {
  Pythia8::Pythia pythia(XMLDOC, false);
  if (!start(pythia, settings)) return 1;
  long particles = 0;
  const auto started = Clock::now();
  for (long event = 0; event < events; ++event) {
    while (!pythia.next()) {
    }
    particles += pythia.event.size() - 1;
  }
  report(started, particles);
  return 0;
}

int parallel(int threads, long events, std::vector<std::string> settings) {
  Pythia8::PythiaParallel pythia(XMLDOC, false);
  // Its fastest form: no lock around the callback, and a free thread takes the next event.
  settings.insert(settings.end(),
                  {"Parallelism:numThreads = " + std::to_string(threads),
                   "Parallelism:processAsync = on", "Parallelism:balanceLoad = off"});
  if (!start(pythia, settings)) return 1;
  std::atomic<long> particles = 0;
  const auto started = Clock::now();
  pythia.run(events, [&](Pythia8::Pythia* one) { particles += one->event.size() - 1; });
  report(started, particles);
  return 0;
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) return 2;
  const int threads = std::stoi(arguments[1]);
  const long events = std::stol(arguments[2]);
  const std::vector<std::string> settings(arguments + 3, arguments + count);
  return threads == 0 ? loop(events, settings) : parallel(threads, events, settings);
}

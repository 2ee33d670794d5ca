// Tells which process, thread and object saw each event, and misbehaves as `mode` says.

#include <dlfcn.h>
#include <hepherd/processor.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <thread>
#include <utility>

#include "journal.h"

namespace {

void occupy(std::size_t bytes) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
  if (mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) std::abort();
}

[[noreturn]] void hang() {
  for (;;) pause();
}

int pool_size(const std::string& library, const char* function) {
  void* symbol = dlsym(dlopen(library.c_str(), RTLD_NOW), function);
  if (symbol == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<int (*)()>(symbol)();
}

class Probe : public hepherd::Processor {
 public:
  explicit Probe(hepherd::Setup& setup)
      : journal_(setup.parameter<std::string>("journal")),
        mode_(setup.parameter<std::string>("mode", "")),
        path_(setup.parameter<std::string>("path", "")),
        meet_(setup.parameter<int>("meet", 0)),
        leak_bytes_(setup.parameter<std::size_t>("leak_bytes", 0)),
        entry_(setup.writes<std::uint64_t>("entry")),
        process_(setup.writes<int>("process")),
        thread_(setup.writes<int>("thread")),
        object_(setup.writes<std::uintptr_t>("object")),
        calls_column_(setup.writes<int>("calls")) {
    note(journal_, "construct");
    const auto threading = setup.parameter<std::string>("threading", "copied");
    if (threading == "shared") setup.threading(hepherd::Threading::shared);
    if (threading == "never") setup.threading(hepherd::Threading::never, "it has a common block");
    if (const auto bytes = setup.parameter<std::size_t>("ballast_bytes", 0)) occupy(bytes);
    if (mode_ == "thread_in_constructor") std::thread(hang).detach();
    if (mode_ == "print") std::printf("constructed\n");
    if (mode_ == "files") open_files();
    if (mode_ == "pools") {
      const int blas = pool_size(path_ + "/libopenblas.so.0", "openblas_get_num_threads");
      const int openmp = pool_size(path_ + "/libgomp.so.1", "omp_get_max_threads");
      note(journal_, "pools=" + std::to_string(blas) + "," + std::to_string(openmp) + "," +
                         std::getenv("MKL_NUM_THREADS"));
    }
  }

  void start_worker() override {
    note(journal_, "start_worker");
    if (mode_ == "joined_thread") {
      helper_ = std::jthread([](const std::stop_token& stop) {
        while (!stop.stop_requested()) usleep(1000);
      });
    }
    if (mode_ == "files" && !in_template()) {
      note(journal_, "read=" + read_word());
      dprintf(written_, "%d\n", getpid());
    }
  }

  void before_fork() override {
    note(journal_, "before_fork");
    helper_ = {};
  }

  bool process(hepherd::Event& event) const override {
    std::call_once(built_, [this] { note(journal_, "build"); });
    if (in_template()) misbehave_in_template();
    if (meet_ > 0) meet();
    if (leak_bytes_ > 0) occupy(leak_bytes_);
    if (mode_ == "print") std::printf("event %lu in %d\n", event.entry(), getpid());
    event.set(entry_, event.entry());
    event.set(process_, getpid());
    event.set(thread_, thread_id());
    event.set(object_, reinterpret_cast<std::uintptr_t>(this));
    event.set(calls_column_, ++calls_);
    return true;
  }

 private:
  bool in_template() const { return getpid() == constructed_in_; }

  void misbehave_in_template() const {
    if (mode_ == "thread_in_warm_up") std::thread(hang).detach();
    if (mode_ == "crash_in_warm_up") std::abort();
    if (mode_ == "throw_in_warm_up") throw std::runtime_error("not warm yet");
    if (mode_ == "hang_in_warm_up") hang();
  }

  // Holds each thread in its first event until `meet_` of them, in all processes, are in theirs.
  void meet() const {
    thread_local bool met = false;
    if (std::exchange(met, true)) return;
    const std::filesystem::path room = journal_ + ".room";
    std::filesystem::create_directories(room / std::to_string(thread_id()));
    while (std::distance(std::filesystem::directory_iterator(room), {}) < meet_) usleep(1000);
  }

  void open_files() {
    read_ = open((path_ + "/words").c_str(), O_RDONLY);
    read_word();
    written_ = open((path_ + "/written").c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dprintf(written_, "header\n");
  }

  std::string read_word() const {
    std::string word(4, '?');
    if (read(read_, word.data(), word.size()) < 0) std::abort();
    return word;
  }

  std::string journal_, mode_, path_;
  int meet_;
  std::size_t leak_bytes_;
  hepherd::Writes<std::uint64_t> entry_;
  hepherd::Writes<int> process_, thread_;
  hepherd::Writes<std::uintptr_t> object_;
  hepherd::Writes<int> calls_column_;
  pid_t constructed_in_ = getpid();
  int read_ = -1, written_ = -1;
  std::jthread helper_;
  mutable std::once_flag built_;
  mutable std::atomic<int> calls_ = 0;
};

}  // namespace

HEPHERD_PROCESSOR(Probe)

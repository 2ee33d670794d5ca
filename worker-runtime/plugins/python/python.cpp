#include "bindings.h"
#include "borrowed.h"
#include "hepherd/range_processor.h"
#include "interpreter.h"

namespace hepherd::python {
namespace {

namespace py = pybind11;

py::object step_class() {
  const auto module = py::module_::import("hepherd.processor.step");
  static bool bound = false;
  if (!std::exchange(bound, true)) {
    const auto scope = py::module_::import("types").attr("ModuleType")("hepherd_runtime").release();
    bind_setup(scope);
    bind_events(scope);
  }
  return module.attr("Step");
}

/// A `.py` step. All that it knows of awkward and of the user's class is in `hepherd.processor`.
class PythonProcessor : public RangeProcessor {
 public:
  explicit PythonProcessor(Setup& setup) {
    setup.threading(Threading::never, "Python runs one thread of a process at a time");
    in_python([&] { step_ = Borrowed<Setup>::lend(setup, step_class()).release(); });
  }

  void start_worker() override {
    in_python([&] { step_.attr("start_worker")(); });
  }

  void before_fork() override {
    in_python([&] { step_.attr("before_fork")(); });
    prepare_to_fork();
  }

  void process(Events& events) const override {
    in_python([&] { Borrowed<Events>::lend(events, step_.attr("process")); });
  }

 private:
  /// Never released, as the interpreter never ends.
  py::handle step_;
};

}  // namespace
}  // namespace hepherd::python

HEPHERD_PROCESSOR(hepherd::python::PythonProcessor)

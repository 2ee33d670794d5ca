#pragma once

#include <pybind11/pybind11.h>

#include <utility>

namespace hepherd::python {

/// Holds the interpreter, which the first one starts. Between them, users' own threads may run.
class InPython {
 public:
  InPython();
  ~InPython();
  InPython(const InPython&) = delete;
  InPython& operator=(const InPython&) = delete;

 private:
  PyGILState_STATE state_;
};

/// Does the first half of CPython's fork protocol, after which the process may fork any number of
/// times. The next `InPython` in each process does the second half.
void prepare_to_fork();

/// Throws what the user should read about a Python exception.
[[noreturn]] void throw_described(const pybind11::error_already_set& error);

/// Runs `action` in the interpreter, and lets no Python object out of it.
template <class Action>
void in_python(Action&& action) {
  const InPython held;
  try {
    std::forward<Action>(action)();
  } catch (const pybind11::error_already_set& error) {
    throw_described(error);
  }
}

}  // namespace hepherd::python

#pragma once

#include <pybind11/pybind11.h>

#include <exception>
#include <memory>
#include <stdexcept>
#include <utility>

namespace hepherd::python {

/// Python's handle on an object of the engine. Python may keep it for longer than the object lasts.
template <class Target>
class Borrowed {
 public:
  explicit Borrowed(Target& target) : target_(&target) {}

  /// Calls `function` with a handle that works until it returns. If the engine threw in that time,
  /// its exception goes on as it was, whatever Python made of it.
  template <class Function>
  static pybind11::object lend(Target& target, const Function& function) {
    const auto handle = std::make_shared<Borrowed>(target);
    pybind11::object result;
    try {
      result = function(handle);
    } catch (...) {
      if (!handle->failure_) handle->failure_ = std::current_exception();
    }
    handle->target_ = nullptr;
    if (handle->failure_) std::rethrow_exception(std::exchange(handle->failure_, nullptr));
    return result;
  }

  /// Makes a method of the handle from a function of the object.
  template <class Result, class... Arguments>
  static auto method(Result (*function)(Target&, Arguments...)) {
    return [function](Borrowed& handle, Arguments... arguments) -> Result {
      if (handle.target_ == nullptr) {
        throw std::runtime_error("setup and events work only until the call that got them returns");
      }
      try {
        return function(*handle.target_, std::forward<Arguments>(arguments)...);
      } catch (const pybind11::error_already_set&) {
        throw;
      } catch (...) {
        if (!handle.failure_) handle.failure_ = std::current_exception();
        throw;
      }
    };
  }

 private:
  Target* target_;
  std::exception_ptr failure_;
};

}  // namespace hepherd::python

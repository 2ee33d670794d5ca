#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "hepherd/random.h"
#include "hepherd/tokens.h"

namespace hepherd {

/// A span whose indexes are checked, as past its end lie another event's values.
template <class T>
class Array : public std::span<const T> {
 public:
  Array(const T* values, std::size_t size, const char* name)
      : std::span<const T>(values, size), name_(name) {}

  const T& operator[](std::size_t index) const {
    if (index >= this->size()) [[unlikely]] {
      throw std::out_of_range(std::string(name_) + "[" +
                              std::to_string(static_cast<std::ptrdiff_t>(index)) +
                              "] does not exist, as its length is " + std::to_string(this->size()));
    }
    return this->data()[index];
  }
  const T& front() const { return (*this)[0]; }
  const T& back() const { return (*this)[this->size() - 1]; }

 private:
  const char* name_;
};

/// What one generated event adds to the job's cross-section, which is the sum of `picobarns` over
/// the sum of `trials`.
struct Generated {
  double picobarns = 0;
  double trials = 1;
  /// As in the event's `weight` column.
  double weight = 1;
};

/// One event, as a processor sees it. What it gives lasts until `process` returns.
class Event {
 public:
  /// The event's number in the whole input, as `entry_`.
  std::uint64_t entry() const { return first_entry_ + row_; }

  template <Number T>
  T operator[](Reads<T> column) const {
    return static_cast<const T*>(at(inputs_, column).values)[row_];
  }
  template <Number T>
  Array<T> operator[](Reads<T[]> column) const {
    const InputView& view = at(inputs_, column);
    const std::size_t first = view.offsets ? view.offsets[row_] : row_;
    const std::size_t units = view.offsets ? view.offsets[row_ + 1] - first : 1;
    return {static_cast<const T*>(view.values) + first * view.values_per_unit,
            units * view.values_per_unit, view.name};
  }
  /// The payload that is valid for this event's run. Its memory is read-only.
  template <class T>
  Array<T> operator[](Needs<T> conditions) const {
    const PayloadView& view = at(payloads_, conditions);
    return {static_cast<const T*>(view.bytes), view.size / sizeof(T), view.name};
  }
  Random& operator[](Draws random) { return at(random_, random); }

  /// Every number that a processor writes must be set in every event that it keeps.
  template <Number T>
  void set(Writes<T> column, Number auto value) {
    OutputView& view = at(outputs_, column);
    *static_cast<T*>(view.values) = static_cast<T>(value);
    view.size = 1;
  }
  /// An array starts empty in each event.
  template <Number T>
  void append(Writes<T[]> column, Number auto value) {
    OutputView& view = at(outputs_, column);
    if (view.size == view.capacity) [[unlikely]] {
      grow(column.index);
    }
    static_cast<T*>(view.values)[view.size++] = static_cast<T>(value);
  }
  template <Number T, class Values = std::initializer_list<T>>
  void set(Writes<T[]> column, const Values& values) {
    at(outputs_, column).size = 0;
    for (const auto& value : values) append(column, static_cast<T>(value));
  }

  // Built processors call these by their position: new ones go last.
  virtual void fill(Fills histogram, double value, double weight = 1) = 0;
  virtual void count(Generates cross_section, const Generated& event) = 0;

 protected:
  struct InputView {
    const void* values;
    /// Null unless the column is a counted array.
    const std::uint32_t* offsets;
    std::size_t values_per_unit;
    const char* name;
  };
  struct OutputView {
    void* values;
    std::size_t size;
    std::size_t capacity;
    const char* name;
  };
  struct PayloadView {
    const void* bytes;
    std::size_t size;
    const char* name;
  };

  ~Event() = default;
  virtual void grow(std::size_t output) = 0;

  template <class View>
  static View& at(std::span<View> views, Token token) {
    if (token.index >= views.size()) [[unlikely]] {
      throw std::logic_error("a token was used that the constructor did not get from its Setup");
    }
    return views[token.index];
  }

  std::span<InputView> inputs_;
  std::span<OutputView> outputs_;
  std::span<PayloadView> payloads_;
  std::span<Random> random_;
  std::uint64_t first_entry_ = 0;
  std::uint32_t row_ = 0;
};

}  // namespace hepherd

#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "hepherd/parameter.h"
#include "hepherd/tokens.h"

namespace hepherd {

/// How a processor runs in a worker with several threads.
enum class Threading : std::uint8_t {
  copied,  ///< each thread has its own, made by calling the constructor again
  shared,  ///< re-entrant: all threads call one object at once
  never,   ///< the job is refused if it asks for threads
};

/// A column that a processor may read.
struct ColumnInfo {
  std::string name;
  Type type = Type::unsupported;
  bool is_array = false;
};

/// What a processor's constructor declares itself to; it lasts only as long as that call. Whatever
/// is wrong refuses the job, before any event, by an exception that must not be caught.
class Setup {
 public:
  /// A dot in `name` goes into a mapping. The job is refused for a parameter that nobody asks for.
  template <class T>
  T parameter(const std::string& name) {
    const Parameter* found = find_parameter(name);
    if (found == nullptr) missing_parameter(name, Parameter::describe<T>());
    auto value = found->as<T>();
    if (!value) refuse_parameter(name, "expected " + Parameter::describe<T>() + ".");
    return *std::move(value);
  }
  template <class T>
  T parameter(const std::string& name, std::type_identity_t<T> otherwise) {
    return find_parameter(name) != nullptr ? parameter<T>(name) : std::move(otherwise);
  }
  /// A parameter that names a file, as an absolute path. A job does not resume once it has changed.
  std::string file(const std::string& name) { return use_file(parameter<std::string>(name), name); }
  [[noreturn]] void refuse_parameter(const std::string& name, const std::string& problem) {
    throw_bad_parameter(name, problem);
    __builtin_unreachable();
  }

  /// Values are converted to `T`. One that a whole type cannot hold is a bad event.
  template <NumberOrArray T>
  Reads<T> reads(const std::string& column) {
    return {declare_input({column, type_of<std::remove_extent_t<T>>(), std::is_array_v<T>})};
  }
  /// Adds a column, or replaces one, which then keeps its type and counter. An array may name a
  /// `counter`: a counter or array that exists, whose length it must have; or a new column, which
  /// all arrays that name it share.
  template <NumberOrArray T>
  Writes<T> writes(const std::string& column, const std::string& counter = "") {
    return {
        declare_output({column, type_of<std::remove_extent_t<T>>(), std::is_array_v<T>}, counter)};
  }

  /// The job's conditions of that name, with the bytes of each file seen as an array of `T`.
  template <class T = std::byte>
  Needs<T> needs(const std::string& conditions) {
    static_assert(std::is_trivially_copyable_v<T>, "processes share it, so it holds no pointer");
    return {declare_conditions(conditions, sizeof(T), {})};
  }
  /// The same, but `decode` turns a file's path into a `std::vector<T>`. One worker calls it for
  /// each payload, and all share the result.
  template <class T, class Decode>
  Needs<T> needs(const std::string& conditions, Decode decode) {
    static_assert(std::is_trivially_copyable_v<T>, "processes share it, so it holds no pointer");
    const auto publishing = [decode](const std::string& path, const Publish& publish) {
      const std::vector<T> values = decode(path);
      publish(std::as_bytes(std::span(values)));
    };
    return {declare_conditions(conditions, sizeof(T), publishing)};
  }

  // Built processors call the rest by their position: new ones go last.

  /// A histogram in `histograms.root`, with bins of one width or with these edges.
  virtual Fills fills(const std::string& histogram, std::size_t bins, double low, double high) = 0;
  virtual Fills fills(const std::string& histogram, const std::vector<double>& edges) = 0;
  /// The numbers that `rng_` would give in an expression of this step's name.
  virtual Draws draws() = 0;
  /// Gives the report a `cross_section`. One step of a job may.
  virtual Generates generates() = 0;
  /// The default is `copied`. With `never`, say why.
  virtual void threading(Threading kind, const std::string& reason = "") = 0;
  /// Promises to drop no event, so that the step is no line of the cut flow.
  virtual void keeps_all() = 0;

  /// Adds a line to the report's warnings.
  virtual void warn(const std::string& text) = 0;
  /// What `refuse_parameter` calls, as compilers do not trust a virtual function not to return.
  virtual void throw_bad_parameter(const std::string& name, const std::string& problem) = 0;

  // For processors that learn their columns and types only as they run.

  using Publish = std::function<void(std::span<const std::byte>)>;
  /// Calls `publish` once.
  using Decoder = std::function<void(const std::string& path, const Publish& publish)>;

  /// Those of the input and of earlier steps.
  virtual std::vector<ColumnInfo> columns() const = 0;
  /// The file that the step names; empty for a built-in.
  virtual std::string source() const = 0;
  /// Null if the job does not give it. Asking for a mapping counts as asking for all that it holds.
  virtual const Parameter* find_parameter(const std::string& name) = 0;
  /// Whether the job gives it. This does not count as asking for it.
  virtual bool has_parameter(const std::string& name) const = 0;
  [[noreturn]] virtual void missing_parameter(const std::string& name,
                                              const std::string& expected) = 0;
  /// Says that results depend on a file, and returns its absolute path. A relative one starts at
  /// the job file's folder. If the file is missing, the message names `parameter`.
  virtual std::string use_file(const std::string& path, const std::string& parameter = "") = 0;
  virtual Token declare_input(const ColumnInfo& column) = 0;
  virtual Token declare_output(const ColumnInfo& column, const std::string& counter) = 0;
  virtual Token declare_conditions(const std::string& name, std::size_t item_bytes,
                                   Decoder decode) = 0;

  /// The distinct texts of that name which input files hold beside their events, in the files'
  /// order: `lhe_header`, for one.
  virtual std::vector<std::string> input_texts(const std::string& name) const = 0;
  /// Gives a column another name from here on, which frees its own for an output with another
  /// length. A column of a ROOT file keeps its name.
  virtual void rename(const std::string& column, const std::string& name) = 0;

 protected:
  ~Setup() = default;
};

}  // namespace hepherd

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <optional>

#include "bindings.h"
#include "borrowed.h"
#include "hepherd/range_processor.h"

namespace hepherd::python {
namespace {

namespace py = pybind11;

template <class T>
using Numbers = py::array_t<T, py::array::c_style>;
using Offsets = Numbers<std::int64_t>;

template <class T>
std::span<const T> view(const Numbers<T>& numbers) {
  return {numbers.data(), static_cast<std::size_t>(numbers.size())};
}

template <class T>
Numbers<T> copy(std::span<const T> values) {
  return Numbers<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

std::size_t size(Events& events) { return events.entries().size(); }
Numbers<std::uint64_t> entries(Events& events) { return copy(events.entries()); }

py::tuple read(Events& events, std::size_t token, const py::dtype& type) {
  const Values values = events.read({token});
  // With no owner given, the array copies.
  const py::array numbers(type, static_cast<py::ssize_t>(values.size), values.data);
  if (values.offsets.empty()) return py::make_tuple(numbers, py::none());
  return py::make_tuple(numbers, copy(values.offsets));
}

py::array payload(Events& events, std::size_t token, const py::dtype& type,
                  const py::object& owner) {
  const auto bytes = events.payload({token});
  const py::ssize_t count = std::ssize(bytes) / type.itemsize();
  py::array numbers(type, count, bytes.data(), owner);
  numbers.attr("setflags")(py::arg("write") = false);
  return numbers;
}

/// Event `i` gives the numbers from `offsets[i]` to `offsets[i + 1]`.
template <class T, class Draw>
Numbers<T> draw_each(Events& events, std::size_t token, const Offsets& offsets, Draw draw) {
  const auto generators = events.random({{token}});
  const auto bounds = view(offsets);
  Numbers<T> numbers(bounds.back());
  T* out = numbers.mutable_data();
  for (std::size_t event = 0; event < generators.size(); ++event) {
    for (auto i = bounds[event]; i < bounds[event + 1]; ++i) out[i] = draw(generators[event], i);
  }
  return numbers;
}

/// Each argument has one value for all draws, or one for each.
template <double (Random::*Distribution)(double, double)>
Numbers<double> draw(Events& events, std::size_t token, const Offsets& offsets,
                     const Numbers<double>& first, const Numbers<double>& second) {
  const auto with_arguments = [a = view(first), b = view(second)](Random& random, std::int64_t i) {
    return (random.*Distribution)(a[a.size() == 1 ? 0 : i], b[b.size() == 1 ? 0 : i]);
  };
  return draw_each<double>(events, token, offsets, with_arguments);
}

Numbers<std::uint64_t> bits(Events& events, std::size_t token, const Offsets& offsets) {
  return draw_each<std::uint64_t>(events, token, offsets,
                                  [](Random& random, std::int64_t) { return random.bits(); });
}

void fill(Events& events, std::size_t token, const Numbers<double>& values,
          const std::optional<Numbers<double>>& weights) {
  events.fill({{token}}, view(values), weights ? view(*weights) : std::span<const double>());
}

void keep(Events& events, const Numbers<bool>& mask) { events.keep(view(mask)); }

void write(Events& events, std::size_t token, const py::array& numbers,
           const std::optional<Offsets>& offsets) {
  Values values{numbers.data(), static_cast<std::size_t>(numbers.size())};
  if (offsets) values.offsets = view(*offsets);
  events.write({token}, values);
}

}  // namespace

void bind_events(py::handle scope) {
  using Handle = Borrowed<Events>;
  py::class_<Handle, std::shared_ptr<Handle>>(scope, "NativeEvents", py::module_local())
      .def_property_readonly("size", Handle::method(size))
      .def("entries", Handle::method(entries))
      .def("read", Handle::method(read))
      .def("payload", Handle::method(payload))
      .def("uniform", Handle::method(draw<&Random::uniform>))
      .def("normal", Handle::method(draw<&Random::normal>))
      .def("bits", Handle::method(bits))
      .def("fill", Handle::method(fill))
      .def("keep", Handle::method(keep))
      .def("write", Handle::method(write));
}

}  // namespace hepherd::python

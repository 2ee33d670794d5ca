#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "bindings.h"
#include "borrowed.h"
#include "hepherd/setup.h"
#include "interpreter.h"

namespace hepherd::python {
namespace {

namespace py = pybind11;
using Text = const std::string&;

py::object to_python(const Parameter& parameter) {
  using Kind = Parameter::Kind;
  if (parameter.kind == Kind::nothing) return py::none();
  if (parameter.kind == Kind::truth) return py::bool_(parameter.number != 0);
  if (parameter.kind == Kind::text) return py::str(parameter.text);
  if (parameter.kind == Kind::whole) {
    if (const auto small = parameter.as<std::int64_t>()) return py::int_(*small);
    if (const auto large = parameter.as<std::uint64_t>()) return py::int_(*large);
  }
  if (const auto real = parameter.as<double>()) return py::float_(*real);

  py::list items;
  for (const Parameter& item : parameter.items) items.append(to_python(item));
  if (parameter.kind == Kind::list) return items;
  py::dict mapping;
  for (std::size_t i = 0; i < items.size(); ++i) mapping[py::str(parameter.keys[i])] = items[i];
  return mapping;
}

py::object find_parameter(Setup& setup, Text name) {
  const Parameter* found = setup.find_parameter(name);
  if (found == nullptr) return py::none();
  return py::make_tuple(to_python(*found), found->text);
}

py::list columns(Setup& setup) {
  py::list found;
  for (const ColumnInfo& column : setup.columns()) {
    found.append(py::make_tuple(column.name, static_cast<int>(column.type), column.is_array));
  }
  return found;
}

std::size_t declare_input(Setup& setup, Text name, std::uint8_t type, bool is_array) {
  return setup.declare_input({name, static_cast<Type>(type), is_array}).index;
}

std::size_t declare_output(Setup& setup, Text name, std::uint8_t type, bool is_array,
                           Text counter) {
  return setup.declare_output({name, static_cast<Type>(type), is_array}, counter).index;
}

std::size_t declare_conditions(Setup& setup, Text name, std::size_t item_bytes, py::object decode) {
  if (decode.is_none()) return setup.declare_conditions(name, item_bytes, {}).index;
  // Never released, as the engine copies and drops a decoder without holding the interpreter.
  const py::handle kept = decode.release();
  const auto decoder = [kept](Text path, const Setup::Publish& publish) {
    in_python([&] {
      const py::array values = kept(path);
      publish({static_cast<const std::byte*>(values.data()),
               static_cast<std::size_t>(values.nbytes())});
    });
  };
  return setup.declare_conditions(name, item_bytes, decoder).index;
}

std::size_t fills_bins(Setup& setup, Text name, std::size_t bins, double low, double high) {
  return setup.fills(name, bins, low, high).index;
}

std::size_t fills_edges(Setup& setup, Text name, const std::vector<double>& edges) {
  return setup.fills(name, edges).index;
}

void missing_parameter(Setup& setup, Text name, Text expected) {
  setup.missing_parameter(name, expected);
}

void refuse_parameter(Setup& setup, Text name, Text problem) {
  setup.refuse_parameter(name, problem);
}

std::string use_file(Setup& setup, Text path, Text parameter) {
  return setup.use_file(path, parameter);
}

std::string source(Setup& setup) { return setup.source(); }
std::size_t draws(Setup& setup) { return setup.draws().index; }
void keeps_all(Setup& setup) { setup.keeps_all(); }
void warn(Setup& setup, Text text) { setup.warn(text); }

}  // namespace

void bind_setup(py::handle scope) {
  using Handle = Borrowed<Setup>;
  py::class_<Handle, std::shared_ptr<Handle>>(scope, "NativeSetup", py::module_local())
      .def("source", Handle::method(source))
      .def("columns", Handle::method(columns))
      .def("find_parameter", Handle::method(find_parameter))
      .def("missing_parameter", Handle::method(missing_parameter))
      .def("refuse_parameter", Handle::method(refuse_parameter))
      .def("use_file", Handle::method(use_file))
      .def("declare_input", Handle::method(declare_input))
      .def("declare_output", Handle::method(declare_output))
      .def("declare_conditions", Handle::method(declare_conditions))
      .def("fills_bins", Handle::method(fills_bins))
      .def("fills_edges", Handle::method(fills_edges))
      .def("draws", Handle::method(draws))
      .def("keeps_all", Handle::method(keeps_all))
      .def("warn", Handle::method(warn));
}

}  // namespace hepherd::python

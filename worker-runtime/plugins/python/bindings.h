#pragma once

#include <pybind11/pybind11.h>

// The classes that backend/hepherd/processor/native.py describes.
namespace hepherd::python {

void bind_setup(pybind11::handle scope);
void bind_events(pybind11::handle scope);

}  // namespace hepherd::python

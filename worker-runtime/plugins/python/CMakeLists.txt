set(Python_EXECUTABLE "${toolchain}/bin/python")
find_package(Python 3.13 REQUIRED COMPONENTS Interpreter Development.Embed)
find_package(pybind11 3 CONFIG REQUIRED PATHS "${Python_SITELIB}/pybind11" NO_DEFAULT_PATH)

hepherd_plugin(python pybind11::embed ${CMAKE_DL_LIBS})
target_compile_definitions(plugin_python PRIVATE HEPHERD_PYTHON="${Python_EXECUTABLE}")
set_target_properties(plugin_python PROPERTIES CXX_VISIBILITY_PRESET hidden)  # as pybind11 asks

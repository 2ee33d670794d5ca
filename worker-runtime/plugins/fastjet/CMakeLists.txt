# FastJet's own CMake package would bring in CGAL's compiler flags, which its headers do not need.
find_library(FASTJET_LIBRARY fastjet REQUIRED)
find_path(FASTJET_INCLUDE fastjet/ClusterSequence.hh REQUIRED)

hepherd_plugin(fastjet "${FASTJET_LIBRARY}")
target_include_directories(plugin_fastjet SYSTEM PRIVATE "${FASTJET_INCLUDE}")

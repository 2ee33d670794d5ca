# What the runtime needs to compile users' processors.
find_library(XXHASH_LIBRARY xxhash REQUIRED)
target_link_libraries(loading PRIVATE "${XXHASH_LIBRARY}")
target_compile_definitions(loading PRIVATE
  HEPHERD_COMPILER="${CMAKE_CXX_COMPILER}"
  HEPHERD_PUBLIC_HEADERS="${PROJECT_SOURCE_DIR}/include"
  HEPHERD_TOOLCHAIN="${toolchain}")

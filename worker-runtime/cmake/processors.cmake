# What the runtime needs to compile users' processors.
find_library(XXHASH_LIBRARY xxhash REQUIRED)
target_link_libraries(loading PRIVATE "${XXHASH_LIBRARY}")
target_compile_definitions(loading PRIVATE
  HEPHERD_COMPILER="${CMAKE_CXX_COMPILER}"
  HEPHERD_PUBLIC_HEADERS="${PROJECT_SOURCE_DIR}/include"
  HEPHERD_TOOLCHAIN="${toolchain}")

# The package with which users build processors themselves. It holds no path, so it can be moved.
add_library(api INTERFACE)
target_compile_features(api INTERFACE cxx_std_20)
install(TARGETS api EXPORT hepherdTargets INCLUDES DESTINATION include)
install(EXPORT hepherdTargets NAMESPACE hepherd:: DESTINATION lib/cmake/hepherd)
install(FILES cmake/hepherdConfig.cmake DESTINATION lib/cmake/hepherd)
install(DIRECTORY include/hepherd DESTINATION include)

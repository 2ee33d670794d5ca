file(GLOB launcher_sources CONFIGURE_DEPENDS *.cpp)
find_package(Threads REQUIRED)
add_executable(hepherd-launcher ${launcher_sources})
target_link_libraries(hepherd-launcher PRIVATE Threads::Threads)
# It starts once for each attempt, and loading libstdc++ would be most of its time.
target_link_options(hepherd-launcher PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(hepherd-launcher PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${HEPHERD_RUNTIME_DIR}")

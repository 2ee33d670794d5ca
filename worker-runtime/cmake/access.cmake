hepherd_layer(io_access io/access core)

# Only this program loads the network's libraries, and only a job with URLs starts it.
if(NOT HEPHERD_SANITIZE)
  find_package(CURL REQUIRED)
  find_package(Threads REQUIRED)
  find_library(XRDCL_LIBRARY XrdCl REQUIRED)
  file(GLOB fetcher_sources CONFIGURE_DEPENDS src/io/access/fetcher/*.cpp)
  add_executable(hepherd-fetcher ${fetcher_sources})
  target_include_directories(hepherd-fetcher SYSTEM PRIVATE "${toolchain}/include/xrootd")
  target_link_libraries(hepherd-fetcher PRIVATE
    io_access CURL::libcurl "${XRDCL_LIBRARY}" Threads::Threads)
  target_link_options(hepherd-fetcher PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(hepherd-fetcher PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${HEPHERD_RUNTIME_DIR}")
endif()

function(hepherd_test_access)
  if(TARGET runtime-tests)
    target_link_libraries(runtime-tests PRIVATE io_access)
  endif()
endfunction()
cmake_language(DEFER CALL hepherd_test_access)

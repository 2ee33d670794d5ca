find_package(LibLZMA REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_library(HEPMC3_ARCHIVE HepMC3-static REQUIRED)
find_path(HEPMC3_INCLUDE HepMC3/GenEvent.h REQUIRED)

# A copy of HepMC3 that reads numbers with the functions in src/io/text/hepmc_library.cpp. Its
# symbols are not exported, so a processor that links HepMC3 gets the usual one.
set(hepmc3_copy "${PROJECT_BINARY_DIR}/libhepherd-hepmc3.a")
add_custom_command(OUTPUT "${hepmc3_copy}" DEPENDS "${HEPMC3_ARCHIVE}"
  COMMAND "${CMAKE_OBJCOPY}" --redefine-sym strtod=hepherd_hepmc_strtod
          --redefine-sym strtol=hepherd_hepmc_strtol --redefine-sym printf=hepherd_hepmc_printf
          "${HEPMC3_ARCHIVE}" "${hepmc3_copy}")
add_custom_target(hepmc3_copy DEPENDS "${hepmc3_copy}")

hepherd_layer(io_text io/text io_access "${hepmc3_copy}" "${ISAL_LIBRARY}" LibLZMA::LibLZMA
              zstd::libzstd_shared)
add_dependencies(io_text hepmc3_copy)
target_include_directories(io_text SYSTEM PUBLIC "${HEPMC3_INCLUDE}")
target_link_options(io_text INTERFACE LINKER:--exclude-libs,libhepherd-hepmc3.a)
set_target_properties(io_text PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# The fuzz target is built and run with the C++ tests, and so under the sanitizers too.
function(hepherd_add_text_fuzzer)
  if(NOT TARGET runtime-tests)
    return()
  endif()
  add_executable(fuzz-event-text fuzz/event_text.cpp fuzz/driver.cpp)
  target_link_libraries(fuzz-event-text PRIVATE io_text)
  add_dependencies(runtime-tests fuzz-event-text)
  file(GLOB seeds CONFIGURE_DEPENDS fuzz/seeds/*)
  add_test(NAME Fuzz.EventTextGivesEventsOrAnError COMMAND fuzz-event-text 1 200 ${seeds})
endfunction()
cmake_language(DEFER CALL hepherd_add_text_fuzzer)

# find_package(hepherd) gives the target hepherd::api, which is the headers, and this function.
include("${CMAKE_CURRENT_LIST_DIR}/hepherdTargets.cmake")

# hepherd_add_processor(<name> <source>...) builds <name>.so, which a job's step can name.
function(hepherd_add_processor name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_link_libraries(${name} PRIVATE hepherd::api)
  # Fused multiply-add would make results depend on the machine.
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-Werror=return-type>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:>>:-O2>")
  # These keep its names apart from those of other processors.
  target_compile_options(${name} PRIVATE "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>")
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic)
endfunction()

# Defines profrt_llvm: the few parts of LLVM that read debug info and demangle.
#
# It asks llvm-config, because LLVM's CMake package demands every tool and library that LLVM was built with. The static
# archives are preferred: loading the shared library takes longer than most reports do.

set(PROFRT_LLVM_CONFIG "" CACHE FILEPATH "The llvm-config of the LLVM to use, version 14 or later; empty to search")

function(profrt_ask_llvm result config)
  execute_process(COMMAND "${config}" ${ARGN} OUTPUT_VARIABLE output RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(output "")
  endif()
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

# Debian installs llvm-config without the headers, so the first one found may be of no use.
function(profrt_find_llvm_config result)
  if(PROFRT_LLVM_CONFIG)
    set(candidates "${PROFRT_LLVM_CONFIG}")
  elseif(LLVM_DIR)
    set(candidates "${LLVM_DIR}/../../../bin/llvm-config" "${LLVM_DIR}/../bin/llvm-config")
  else()
    foreach(suffix -19 -18 -17 -16 -15 -14 -20 -21 "")
      find_program(profrt_llvm_config${suffix} llvm-config${suffix} HINTS /usr/lib/llvm${suffix}/bin)
      list(APPEND candidates "${profrt_llvm_config${suffix}}")
      unset(profrt_llvm_config${suffix} CACHE)
    endforeach()
  endif()
  foreach(config IN LISTS candidates)
    profrt_ask_llvm(version "${config}" --version)
    profrt_ask_llvm(headers "${config}" --includedir)
    if(version VERSION_GREATER_EQUAL 14 AND EXISTS "${headers}/llvm/DebugInfo/Symbolize/Symbolize.h")
      message(STATUS "Using LLVM ${version}: ${config}")
      set(${result} "${config}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "profrt-report needs LLVM 14 or later with its headers. Install llvm-19-dev, or set "
                      "PROFRT_LLVM_CONFIG to an llvm-config. -DPROFRT_BUILD_TOOLS=OFF builds the runtime alone.")
endfunction()

profrt_find_llvm_config(llvm_config)
profrt_ask_llvm(llvm_headers "${llvm_config}" --includedir)
profrt_ask_llvm(llvm_libraries "${llvm_config}" --link-static --libfiles symbolize)
if(llvm_libraries)
  # Of what LLVM as a whole needs, these parts use no solver, XML parser or line editor.
  profrt_ask_llvm(llvm_system_libraries "${llvm_config}" --link-static --system-libs)
  list(FILTER llvm_system_libraries EXCLUDE REGEX "z3|xml2|edit")
  list(APPEND llvm_libraries ${llvm_system_libraries})
else()
  profrt_ask_llvm(llvm_libraries "${llvm_config}" --link-shared --libfiles symbolize)
endif()

add_library(profrt_llvm INTERFACE)
target_include_directories(profrt_llvm SYSTEM INTERFACE ${llvm_headers})
target_link_libraries(profrt_llvm INTERFACE ${llvm_libraries})
target_link_options(profrt_llvm INTERFACE LINKER:--gc-sections)

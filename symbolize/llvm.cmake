# Defines profrt_llvm: the few parts of LLVM that read ELF files and debug info, demangle and disassemble.
#
# It asks llvm-config, because LLVM's CMake package demands every tool and library that LLVM was built with. The static
# archives are preferred: loading the shared library takes longer than most reports do.

set(PROFRT_LLVM_CONFIG "" CACHE FILEPATH "The llvm-config of the LLVM to use, version 14 or later; empty to search")
option(PROFRT_LLVM_SHARED "Link LLVM's shared library even where it has static archives" OFF)

function(profrt_ask_llvm result config)
  execute_process(COMMAND "${config}" ${ARGN} OUTPUT_VARIABLE output RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(output "")
  endif()
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

# The version of CONFIG's LLVM, or empty if it is of no use. Debian installs llvm-config without the headers.
function(profrt_usable_llvm_version result config)
  profrt_ask_llvm(version "${config}" --version)
  profrt_ask_llvm(headers "${config}" --includedir)
  if(NOT version VERSION_GREATER_EQUAL 14 OR NOT EXISTS "${headers}/llvm/DebugInfo/Symbolize/Symbolize.h")
    set(version "")
  endif()
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

# The newest usable llvm-config of those that match the patterns after RESULT, or empty.
function(profrt_newest_llvm_config result)
  set(${result} "" PARENT_SCOPE)
  set(newest 0)
  file(GLOB configs ${ARGN})
  foreach(config IN LISTS configs)
    profrt_usable_llvm_version(version "${config}")
    if(version AND version VERSION_GREATER newest)
      set(newest "${version}")
      set(${result} "${config}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# An LLVM that the user points to comes before the system's, however new that is.
function(profrt_find_llvm_config result)
  if(PROFRT_LLVM_CONFIG)
    profrt_newest_llvm_config(config "${PROFRT_LLVM_CONFIG}")
  elseif(LLVM_DIR)
    profrt_newest_llvm_config(config "${LLVM_DIR}/../../../bin/llvm-config" "${LLVM_DIR}/../bin/llvm-config")
  else()
    file(TO_CMAKE_PATH "$ENV{CMAKE_PREFIX_PATH}" prefixes)
    list(APPEND prefixes ${CMAKE_PREFIX_PATH})
    list(TRANSFORM prefixes APPEND /bin/llvm-config*)
    profrt_newest_llvm_config(config ${prefixes})
    if(NOT config)
      file(TO_CMAKE_PATH "$ENV{PATH}" folders)
      list(APPEND folders /usr/lib/llvm*/bin /usr/lib64/llvm*/bin /usr/lib/llvm/*/bin)
      list(TRANSFORM folders APPEND /llvm-config*)
      profrt_newest_llvm_config(config ${folders})
    endif()
  endif()
  if(NOT config)
    message(FATAL_ERROR "profrt-report needs LLVM 14 or later with its headers. Install llvm-dev (Fedora: llvm-devel; "
                        "Arch: llvm), or set PROFRT_LLVM_CONFIG to the path of an llvm-config. "
                        "-DPROFRT_BUILD_TOOLS=OFF builds the runtime alone.")
  endif()
  profrt_usable_llvm_version(version "${config}")
  message(STATUS "Using LLVM ${version}: ${config}")
  set(${result} "${config}" PARENT_SCOPE)
endfunction()

profrt_find_llvm_config(llvm_config)
profrt_ask_llvm(llvm_headers "${llvm_config}" --includedir)
set(llvm_parts symbolize x86disassembler x86desc x86info)
if(NOT PROFRT_LLVM_SHARED)
  profrt_ask_llvm(llvm_libraries "${llvm_config}" --link-static --libfiles ${llvm_parts})
endif()
if(llvm_libraries)
  # Of what LLVM as a whole needs, these parts use no solver, XML parser or line editor.
  profrt_ask_llvm(llvm_system_libraries "${llvm_config}" --link-static --system-libs)
  list(FILTER llvm_system_libraries EXCLUDE REGEX "z3|xml2|edit")
  list(APPEND llvm_libraries ${llvm_system_libraries})
else()
  profrt_ask_llvm(llvm_libraries "${llvm_config}" --link-shared --libfiles ${llvm_parts})
endif()
if(NOT llvm_libraries)
  message(FATAL_ERROR "${llvm_config} finds no LLVM library to link. Install that LLVM's libraries, or set "
                      "PROFRT_LLVM_CONFIG to another llvm-config.")
endif()

add_library(profrt_llvm INTERFACE)
target_include_directories(profrt_llvm SYSTEM INTERFACE ${llvm_headers})
target_link_libraries(profrt_llvm INTERFACE ${llvm_libraries})
target_link_options(profrt_llvm INTERFACE LINKER:--gc-sections)

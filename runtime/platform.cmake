# All that depends on the CPU is in arch/CPU and unwind/CPU, and all that depends on the C library is in libc/LIBC. The
# build compiles those three folders and puts them on the include path, where the rest of the runtime finds the headers
# named cpu_*.h and libc_*.

# The first and last parts of a triple such as x86_64-linux-gnu or aarch64-alpine-linux-musl.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -dumpmachine OUTPUT_VARIABLE profrt_triple
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
if(CMAKE_CXX_COMPILER_TARGET)
  set(profrt_triple "${CMAKE_CXX_COMPILER_TARGET}")
endif()
string(REGEX MATCH "^[^-]+" profrt_cpu "${profrt_triple}")
string(REGEX MATCH "[^-]+$" profrt_libc "${profrt_triple}")
# Red Hat's and SUSE's triples end in "linux".
string(REGEX REPLACE "^(gnu|linux)$" "glibc" profrt_libc "${profrt_libc}")
set(PROFRT_LIBC "${profrt_libc}" CACHE STRING "The C library that the runtime is for: a folder of runtime/libc")

set(profrt_platform_folders arch/${profrt_cpu} unwind/${profrt_cpu} libc/${PROFRT_LIBC})
foreach(folder ${profrt_platform_folders})
  if(NOT IS_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/${folder}")
    message(FATAL_ERROR "profrt's runtime has not been ported to ${profrt_triple}: there is no runtime/${folder}.")
  endif()
endforeach()
list(TRANSFORM profrt_platform_folders PREPEND "${CMAKE_CURRENT_LIST_DIR}/" OUTPUT_VARIABLE profrt_platform_includes)

# Removes the files of other CPUs and C libraries from the list named LIST_NAME, whose paths are relative to runtime/.
function(profrt_keep_this_platform list_name)
  list(JOIN profrt_platform_folders "|" ours)
  set(foreign ${${list_name}})
  list(FILTER foreign INCLUDE REGEX "^(arch|unwind|libc)/.+/")
  list(FILTER foreign EXCLUDE REGEX "^(${ours}|unwind/dwarf)/")
  list(REMOVE_ITEM ${list_name} ${foreign} "")
  set(${list_name} ${${list_name}} PARENT_SCOPE)
endfunction()

# All that libc/loader.h needs to find symbols and visit objects.
file(GLOB profrt_loader_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_LIST_DIR}" libc/${PROFRT_LIBC}/loader*.cpp)
list(APPEND profrt_loader_sources libc/loader.cpp os/dynamic_section.cpp os/elf_image.cpp os/memory.cpp)

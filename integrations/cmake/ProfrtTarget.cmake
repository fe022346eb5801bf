# profrt_target_of_compiler(RESULT): the CPU and the C library that this project is compiled for, spelled as the folders
# of profrt's runtimes are: aarch64-linux-gnu, x86_64-linux-musl.
function(profrt_target_of_compiler result)
  # In order of trust. CMAKE_SYSTEM_PROCESSOR is this machine's unless a toolchain file sets it.
  set(signs ${CMAKE_C_COMPILER_TARGET} ${CMAKE_CXX_COMPILER_TARGET} ${CMAKE_LIBRARY_ARCHITECTURE})
  foreach(language C CXX)
    if(CMAKE_${language}_COMPILER_ID MATCHES "GNU|Clang" AND NOT CMAKE_${language}_COMPILER_TARGET)
      execute_process(COMMAND "${CMAKE_${language}_COMPILER}" -dumpmachine OUTPUT_VARIABLE triple ERROR_QUIET
                      OUTPUT_STRIP_TRAILING_WHITESPACE)
      list(APPEND signs ${triple})
    endif()
  endforeach()
  list(APPEND signs ${CMAKE_SYSTEM_PROCESSOR})

  string(REGEX MATCH "^[^-;]+" cpu "${signs}")
  string(REGEX REPLACE "^arm64$" aarch64 cpu "${cpu}")
  string(REGEX REPLACE "^amd64$" x86_64 cpu "${cpu}")
  # musl-gcc has the triple of the gcc that it wraps.
  get_filename_component(compiler "${CMAKE_C_COMPILER}" NAME)
  if("${signs};${compiler};${PROFRT_LIBC}" MATCHES "musl")
    set(${result} "${cpu}-linux-musl" PARENT_SCOPE)
  else()
    set(${result} "${cpu}-linux-gnu" PARENT_SCOPE)
  endif()
endfunction()

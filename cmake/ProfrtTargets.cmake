# Settings that every target of the project shares.

# Gives TARGET the language level, the warnings and includes relative to the project's root.
function(profrt_target_defaults target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow>")
  if(PROFRT_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# profrt_unit_test(NAME SOURCES file... [LIBRARIES target...]): one doctest program, run by ctest.
function(profrt_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  profrt_target_defaults(${name})
  target_link_libraries(${name} PRIVATE profrt_test_main ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# profrt_enable(TARGET [PRESET minimal|recommended|perf|exact] [HEAP])
#
# Compiles TARGET with a preset's flags, `recommended` by default, and lets it include profrt.h. An executable is also
# linked with the runtime, and with HEAP with its allocator hooks. Call it for the libraries that do the work, too.
function(profrt_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HEAP" "PRESET" "")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "Usage: profrt_enable(TARGET [PRESET minimal|recommended|perf|exact] [HEAP])")
  endif()
  if(NOT DEFINED arg_PRESET)
    set(arg_PRESET recommended)
  endif()

  get_property(data GLOBAL PROPERTY PROFRT_DATA_DIR)
  include("${data}/ProfrtPresets.cmake")
  list(FIND profrt_presets "${arg_PRESET}" last)
  if(last EQUAL -1)
    list(JOIN profrt_presets ", " names)
    message(FATAL_ERROR "profrt_enable: there is no preset `${arg_PRESET}`. Choose from: ${names}.")
  endif()

  foreach(index RANGE ${last})
    list(GET profrt_presets ${index} preset)
    string(REPLACE "<data>" "${data}" compile "${profrt_flags_c_${preset}_compile}")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${compile}>")
    target_link_options(${target} PRIVATE ${profrt_flags_c_${preset}_link})
  endforeach()

  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    # Not target_link_libraries, which must be called in the same style everywhere for one target.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES profrt::profrt)
    if(arg_HEAP)
      set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES profrt::heap)
    endif()
  else()
    target_include_directories(${target} PRIVATE "$<TARGET_PROPERTY:profrt::profrt,INTERFACE_INCLUDE_DIRECTORIES>")
  endif()
endfunction()

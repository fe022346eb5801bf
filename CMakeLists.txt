cmake_minimum_required(VERSION 3.20)
project(
  profrt
  VERSION 0.1.0
  DESCRIPTION "A sampling profiler that lives inside the program"
  LANGUAGES C CXX ASM)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(profrt_is_top_level ON)
else()
  set(profrt_is_top_level OFF)
endif()

option(PROFRT_BUILD_TOOLS "Build profrt-report, profrt and cargo-profrt, which need LLVM" ${profrt_is_top_level})
set(PROFRT_TARGETS "" CACHE STRING "Other targets to build the runtime for, each with a file in cmake/targets")
option(PROFRT_WERROR "Treat compiler warnings as errors" OFF)

if(profrt_is_top_level)
  option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  # The installed commands must find an LLVM, fmt or RE2 that is outside the loader's own folders.
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(ProfrtTargets)

add_subdirectory(runtime)
include(OtherTargets)
if(PROFRT_BUILD_TOOLS)
  add_subdirectory(symbolize)
  add_subdirectory(report)
endif()
add_subdirectory(integrations)

if(profrt_is_top_level AND BUILD_TESTING AND PROFRT_BUILD_TOOLS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
elseif(profrt_is_top_level AND BUILD_TESTING AND CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_subdirectory(tests/aarch64)
endif()

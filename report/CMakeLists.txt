find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)

add_subdirectory(recording)

add_library(
  profrt_model STATIC
  model/arguments.cpp
  model/builder.cpp
  model/call_tree.cpp
  model/describe.cpp
  model/lines.cpp
  model/slicer.cpp
  model/source_text.cpp
  model/totals.cpp
  text/numbers.cpp
  text/printable.cpp
  text/source_files.cpp)
profrt_target_defaults(profrt_model)
target_link_libraries(profrt_model PUBLIC fmt::fmt PRIVATE PkgConfig::UTF8PROC ZLIB::ZLIB)

add_subdirectory(export)

add_library(
  profrt_reporting STATIC
  cli/browser.cpp
  cli/deliver.cpp
  cli/format.cpp
  cli/parse.cpp
  cli/prepare.cpp
  cli/progress.cpp
  cli/run.cpp
  cli/values.cpp
  filter/attribution.cpp
  filter/bench.cpp
  filter/harness.cpp
  filter/idle.cpp
  filter/iterations.cpp
  filter/pattern.cpp
  filter/select.cpp
  keep/kept_run.cpp
  keep/store.cpp
  load/benchmarks.cpp
  load/declarations.cpp
  load/harness_results.cpp
  load/import.cpp
  load/inputs.cpp
  load/lean_threads.cpp
  load/load.cpp
  load/merger.cpp
  load/name_keeper.cpp
  load/namer.cpp
  load/origin.cpp
  output/breakdown.cpp
  output/callers.cpp
  output/diff.cpp
  output/folded.cpp
  output/json.cpp
  output/lines.cpp
  output/page.cpp
  output/summary.cpp
  output/tree.cpp
  saved/read.cpp
  saved/write.cpp
  shape/hide.cpp
  shape/namesakes.cpp
  shape/recursion.cpp
  shape/shape.cpp)
profrt_target_defaults(profrt_reporting)
# Designated initializers leave members at their defaults on purpose.
target_compile_options(profrt_reporting PUBLIC -Wno-missing-field-initializers)
# Optimizing the option parser's headers takes long and gains nothing.
set_source_files_properties(cli/parse.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(cli/parse.cpp load/name_keeper.cpp PROPERTIES COMPILE_DEFINITIONS
                                                                          PROFRT_VERSION="${PROJECT_VERSION}")
target_include_directories(profrt_reporting SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}")
target_link_libraries(
  profrt_reporting
  PUBLIC profrt_model
  PRIVATE profrt_export profrt_recording profrt_symbolize CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::RE2
          Threads::Threads ZLIB::ZLIB)

add_executable(profrt-report main.cpp)
profrt_target_defaults(profrt-report)
target_link_libraries(profrt-report PRIVATE profrt_reporting)
install(TARGETS profrt-report DESTINATION bin)

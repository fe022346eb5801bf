find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)

# Small and apart, since the launchers link it too.
add_subdirectory(read/recording)

add_library(
  profrt_model STATIC
  analysis/call_tree.cpp
  analysis/growth.cpp
  analysis/labels.cpp
  analysis/lines.cpp
  analysis/totals.cpp
  model/builder.cpp
  model/describe.cpp
  model/lifetimes.cpp
  model/period.cpp
  model/rewriter.cpp
  model/sample_types.cpp
  model/slicer.cpp
  model/source_text.cpp
  model/title.cpp
  model/warning.cpp
  text/call_names.cpp
  text/numbers.cpp
  text/printable.cpp
  text/source_files.cpp
  text/times.cpp)
profrt_target_defaults(profrt_model)
# Designated initializers leave members at their defaults on purpose.
target_compile_options(profrt_model PUBLIC -Wno-missing-field-initializers)
target_link_libraries(profrt_model PUBLIC fmt::fmt PRIVATE PkgConfig::RE2 PkgConfig::UTF8PROC ZLIB::ZLIB)

add_subdirectory(viewer)
add_subdirectory(write)

add_library(
  profrt_pipeline STATIC
  languages/cpp/benchmarks.cpp
  languages/cpp/mistakes.cpp
  languages/cpp/rules.cpp
  languages/languages.cpp
  languages/lean/mistakes.cpp
  languages/lean/rules.cpp
  languages/rust/benchmarks.cpp
  languages/rust/mistakes.cpp
  languages/rust/rules.cpp
  pipeline/formats.cpp
  pipeline/pipeline.cpp
  read/benchmarks.cpp
  read/copies.cpp
  read/expand_stacks.cpp
  read/harness_results.cpp
  read/heap_ends.cpp
  read/import.cpp
  read/inputs.cpp
  read/load.cpp
  read/merger.cpp
  read/names/declarations.cpp
  read/names/kept_run.cpp
  read/names/name_keeper.cpp
  read/names/store.cpp
  read/names/symbolicator.cpp
  read/ring.cpp
  read/saved/saved.cpp
  read/saved/version_1.cpp
  read/saved/version_2.cpp
  read/timeline.cpp
  read/unseen_heap.cpp
  transform/arguments.cpp
  transform/benchmarks/attribution.cpp
  transform/benchmarks/bench.cpp
  transform/benchmarks/harness.cpp
  transform/benchmarks/iterations.cpp
  transform/copies.cpp
  transform/escaped_work.cpp
  transform/findings.cpp
  transform/hide.cpp
  transform/idle.cpp
  transform/namesakes.cpp
  transform/pattern.cpp
  transform/recursion.cpp
  transform/runs.cpp
  transform/select.cpp
  transform/shape.cpp
  transform/tails.cpp
  transform/thread_names.cpp
  transform/waits.cpp)
profrt_target_defaults(profrt_pipeline)
target_include_directories(profrt_pipeline SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}")
target_link_libraries(
  profrt_pipeline
  PUBLIC profrt_model profrt_reader profrt_writers
  PRIVATE profrt_symbolize nlohmann_json::nlohmann_json PkgConfig::RE2 ZLIB::ZLIB)

add_library(
  profrt_cli STATIC
  cli/browser.cpp
  cli/deliver.cpp
  cli/page_command.cpp
  cli/parse.cpp
  cli/progress.cpp
  cli/run.cpp
  cli/values.cpp)
profrt_target_defaults(profrt_cli)
target_link_libraries(profrt_cli PRIVATE profrt_pipeline CLI11::CLI11 Threads::Threads)
# Optimizing the option parser's headers takes long and gains nothing.
set_source_files_properties(cli/parse.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(cli/parse.cpp read/names/name_keeper.cpp
                            PROPERTIES COMPILE_DEFINITIONS PROFRT_VERSION="${PROJECT_VERSION}")

add_executable(profrt-report main.cpp)
profrt_target_defaults(profrt-report)
target_link_libraries(profrt-report PRIVATE profrt_cli)
install(TARGETS profrt-report DESTINATION bin)

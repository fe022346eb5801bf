# profrt and cargo-profrt.

find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd>=0.9.71)

include(presets/ProfrtPresets.cmake)
set(preset_rows "")
foreach(family c rust lean)
  foreach(preset IN LISTS profrt_presets)
    foreach(step compile link)
      set(flags "${profrt_flags_${family}_${preset}_${step}}")
      string(APPEND preset_rows "    {Family::${family}, Preset::${preset}, Step::${step}, \"${flags}\"},\n")
    endforeach()
  endforeach()
endforeach()
configure_file(presets/preset_table.h.in generated/preset_table.h @ONLY)

# All but the main functions and what needs LLVM, so that unit tests can link it.
add_library(
  profrt_integrations STATIC
  cargo/cargo_line.cpp
  cargo/command_line.cpp
  cargo/configuration.cpp
  cargo/grammar.cpp
  cargo/rustc_wrapper.cpp
  command/findings.cpp
  command/flags.cpp
  command/lake_rebuild.cpp
  command/lake_recipe.cpp
  command/lake_target.cpp
  command/lake_trace.cpp
  command/machine.cpp
  launch/bench_output.cpp
  launch/group_sentinel.cpp
  launch/installation.cpp
  launch/modes.cpp
  launch/output_tee.cpp
  launch/preload.cpp
  launch/process.cpp
  launch/profiled_run.cpp
  launch/signal_relay.cpp
  launch/target.cpp
  launch/words.cpp
  presets/presets.cpp)
profrt_target_defaults(profrt_integrations)
target_include_directories(profrt_integrations PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_link_libraries(
  profrt_integrations
  PUBLIC fmt::fmt
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json profrt_reader Threads::Threads util)

# The parts of `profrt` that need LLVM. cargo-profrt starts for each crate, so it must not load that.
add_library(
  profrt_subcommands STATIC
  attach/mailbox.cpp
  attach/obstacle.cpp
  attach/remote_recording.cpp
  attach/staging_folder.cpp
  command/check.cpp
  command/command_line.cpp
  command/compare.cpp
  command/demangle.cpp
  command/lake.cpp
  command/lean.cpp
  command/preload_obstacle.cpp
  command/record.cpp
  command/record_running.cpp
  command/serve.cpp
  serve/endpoints.cpp
  serve/http_server.cpp
  serve/live_folder.cpp
  serve/profile_sum.cpp)
profrt_target_defaults(profrt_subcommands)
target_link_libraries(
  profrt_subcommands
  PUBLIC profrt_integrations
  PRIVATE CLI11::CLI11 profrt_pipeline profrt_symbolize PkgConfig::MICROHTTPD PkgConfig::RE2)

# Reading a command line is not worth the optimizer's time on CLI11.
set_source_files_properties(command/command_line.cpp cargo/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0
                            COMPILE_DEFINITIONS "PROFRT_VERSION=\"${PROJECT_VERSION}\"")

# The runtime's target has the name `profrt`.
add_executable(profrt-command command/main.cpp)
set_target_properties(profrt-command PROPERTIES OUTPUT_NAME profrt)
target_link_libraries(profrt-command PRIVATE profrt_subcommands)

add_executable(cargo-profrt cargo/main.cpp)
target_link_libraries(cargo-profrt PRIVATE profrt_integrations)

foreach(command profrt-command cargo-profrt)
  profrt_target_defaults(${command})
  install(TARGETS ${command} RUNTIME DESTINATION bin)
endforeach()

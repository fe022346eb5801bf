find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

profrt_unit_test(
  recording_test
  SOURCES aliasing_test.cpp chunks_test.cpp damage_test.cpp files.cpp profile_file_test.cpp reader_test.cpp
          released_test.cpp runs_test.cpp
  LIBRARIES profrt_pipeline profrt_parts fmt::fmt Threads::Threads)
target_compile_definitions(recording_test PRIVATE PROFILES="${PROJECT_SOURCE_DIR}/tests/profiles")

# tests/e2e/test_fuzz.py builds these with libFuzzer. Here they only meet the project's warnings and linters.
add_library(profrt_fuzz_targets OBJECT ../../fuzz/machine_code.cpp ../../fuzz/reader.cpp ../../fuzz/unwind_tables.cpp)
profrt_target_defaults(profrt_fuzz_targets)
target_link_libraries(profrt_fuzz_targets PRIVATE profrt_parts)

profrt_unit_test(demangle_test SOURCES demangle_test.cpp languages_test.cpp lean_demangle_test.cpp
                 LIBRARIES profrt_symbolize)

# These build their binaries as they run, with gcc, gfortran, clang, the four linkers, binutils, dwz and xz.
profrt_unit_test(
  symbolize_test
  SOURCES aarch64_test.cpp
          damage_test.cpp
          debug_files_test.cpp
          identity_test.cpp
          inspect_test.cpp
          lean_lines_test.cpp
          perf_map_test.cpp
          source_terms_test.cpp
          symbols_test.cpp
          sysroot_test.cpp
          binary_fixture.cpp
  LIBRARIES profrt_symbolize)
target_compile_definitions(symbolize_test PRIVATE PROFRT_NAMES_PROGRAMS="${PROJECT_SOURCE_DIR}/tests/programs/names")

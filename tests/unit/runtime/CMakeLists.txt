find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(SQLite3)
find_library(PROFRT_GMP gmp)
find_program(PROFRT_LLD ld.lld)

profrt_unit_test(sampler_test SOURCES cpu_time_account_test.cpp rate_boost_test.cpp short_threads_test.cpp
                 walk_budget_test.cpp LIBRARIES profrt_parts Threads::Threads)
profrt_unit_test(signals_test SOURCES seccomp_test.cpp signal_choice_test.cpp LIBRARIES profrt_parts Threads::Threads)
set(profrt_cpu_folder "${PROJECT_SOURCE_DIR}/runtime/arch/x86_64")
profrt_unit_test(detour_test SOURCES detour_test.cpp code/entries.S LIBRARIES profrt_parts Threads::Threads)

# The concurrent structures. tests/e2e/test_races.py also runs these under ThreadSanitizer.
profrt_unit_test(
  concurrency_test
  SOURCES chunk_tables_test.cpp context_test.cpp generated_code_test.cpp rcu_test.cpp recorder_test.cpp registry_test.cpp
  LIBRARIES profrt_parts Threads::Threads)

if(NOT (SQLite3_FOUND AND PROFRT_GMP AND PROFRT_LLD))
  if(DEFINED ENV{CI})
    message(FATAL_ERROR "CI skips no test: the unwinder's need lld, and the headers of GMP and SQLite.")
  endif()
  message(WARNING "Skipping the unwinder's tests: they need lld, and the headers of GMP and SQLite.")
  return()
endif()

add_library(profrt_test_walks STATIC oracle.cpp stepper.cpp trap_flag.S walks.cpp $<TARGET_OBJECTS:profrt_parts>)
profrt_target_defaults(profrt_test_walks)
target_link_libraries(profrt_test_walks PUBLIC profrt_parts fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

# Builds the shapes of frame as a library, whose path the tests get as the macro NAME in capitals.
function(profrt_shapes name compile_option linker)
  add_library(${name} MODULE code/shapes.c code/odd_shapes.S)
  profrt_target_defaults(${name})
  target_compile_options(${name} PRIVATE -O2 -fno-sanitize=all -fno-builtin ${compile_option})
  target_link_options(${name} PRIVATE -fuse-ld=${linker} -fno-sanitize=all "LINKER:-z,lazy")
  string(TOUPPER ${name} macro)
  target_compile_definitions(profrt_test_walks INTERFACE "${macro}=\"$<TARGET_FILE:${name}>\"")
  add_dependencies(profrt_test_walks ${name})
endfunction()
profrt_shapes(shapes -fomit-frame-pointer bfd)
profrt_shapes(shapes_with_frame_pointers -fno-omit-frame-pointer bfd)
profrt_shapes(shapes_by_lld -fomit-frame-pointer lld)

profrt_unit_test(single_step_test SOURCES single_step_test.cpp LIBRARIES profrt_test_walks)
profrt_unit_test(recovery_test SOURCES recovery_test.cpp LIBRARIES profrt_test_walks ${PROFRT_GMP} SQLite::SQLite3 ZLIB::ZLIB)
# The longest test starts first.
set_tests_properties(recovery_test PROPERTIES COST 100)
profrt_unit_test(unwind_test SOURCES coroutine_test.cpp expression_test.cpp instruction_test.cpp junk_test.cpp loader_test.cpp
                 module_table_test.cpp
                 recursion_test.cpp reuse_test.cpp rules_test.cpp LIBRARIES profrt_test_walks)

# Programs that tests/e2e/test_aarch64_walks.py runs under an emulator. scripts/test-ports builds them.

set(shared "${PROJECT_SOURCE_DIR}/tests/unit/runtime")
add_executable(step EXCLUDE_FROM_ALL step.cpp stepper.cpp traps.S "${shared}/oracle.cpp" "${shared}/walks.cpp"
                    $<TARGET_OBJECTS:profrt_parts>)
profrt_target_defaults(step)
target_compile_definitions(step PRIVATE FMT_HEADER_ONLY)
target_link_libraries(step PRIVATE profrt_parts)

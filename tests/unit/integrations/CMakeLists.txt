profrt_unit_test(
  test_integrations
  SOURCES cargo_test.cpp findings_test.cpp lake_trace_test.cpp launch_test.cpp manual_test.cpp target_test.cpp
  LIBRARIES profrt_integrations profrt_manual)
# Optimizing CLI11 takes long and gains nothing.
set_source_files_properties(manual_test.cpp PROPERTIES COMPILE_OPTIONS -O0)

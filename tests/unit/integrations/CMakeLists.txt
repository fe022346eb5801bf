profrt_unit_test(
  test_integrations
  SOURCES cargo_test.cpp findings_test.cpp help_test.cpp lake_trace_test.cpp launch_test.cpp
  LIBRARIES profrt_integrations profrt_manual)

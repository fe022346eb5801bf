find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

profrt_unit_test(
  report_test
  SOURCES bench_test.cpp
          compare_test.cpp
          filter_test.cpp
          growth_test.cpp
          intern_test.cpp
          keep_test.cpp
          merge_test.cpp
          output_test.cpp
          saved_test.cpp
          shape_test.cpp
          sketch.cpp
          subtrees_test.cpp
          tails_test.cpp
          text_test.cpp
  LIBRARIES profrt_pipeline nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(report_test PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

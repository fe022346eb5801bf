find_package(doctest REQUIRED)

add_library(profrt_test_main STATIC unit/main.cpp)
profrt_target_defaults(profrt_test_main)
target_link_libraries(profrt_test_main PUBLIC doctest::doctest)

foreach(part runtime recording symbolize report export integrations)
  add_subdirectory(unit/${part})
endforeach()

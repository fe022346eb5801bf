find_package(fmt REQUIRED)

add_subdirectory(recording)

add_library(profrt_model STATIC model/call_tree.cpp model/describe.cpp model/totals.cpp text/numbers.cpp
                                text/printable.cpp text/source_files.cpp)
profrt_target_defaults(profrt_model)
target_link_libraries(profrt_model PUBLIC fmt::fmt)

if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/export/CMakeLists.txt")
  add_subdirectory(export)
endif()

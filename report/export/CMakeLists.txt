find_package(nlohmann_json 3.8 REQUIRED)
find_package(ZLIB REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)

set(viewer "${PROJECT_SOURCE_DIR}/report/viewer")
set(page_template "${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp")
file(GLOB_RECURSE viewer_files CONFIGURE_DEPENDS "${viewer}/*")
add_custom_command(
  OUTPUT "${page_template}"
  COMMAND "${CMAKE_COMMAND}" "-DVIEWER=${viewer}" "-DOUTPUT=${page_template}" -P
          "${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake"
  DEPENDS embed_page.cmake ${viewer_files}
  VERBATIM)

add_library(profrt_export STATIC firefox.cpp gzip.cpp html.cpp labels.cpp page_data.cpp pprof.cpp
                                 source_excerpts.cpp speedscope.cpp subset.cpp svg.cpp "${page_template}")
profrt_target_defaults(profrt_export)
target_compile_definitions(profrt_export PRIVATE ZLIB_CONST)
target_include_directories(profrt_export SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}")
target_link_libraries(profrt_export PUBLIC profrt_model PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)

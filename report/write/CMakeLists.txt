set(viewer "${PROJECT_SOURCE_DIR}/report/viewer")
set(page_template "${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp")
file(GLOB_RECURSE viewer_files CONFIGURE_DEPENDS "${viewer}/*")
add_custom_command(
  OUTPUT "${page_template}"
  COMMAND "${CMAKE_COMMAND}" "-DVIEWER=${viewer}" "-DOUTPUT=${page_template}" -P
          "${CMAKE_CURRENT_SOURCE_DIR}/html/embed_page.cmake"
  DEPENDS html/embed_page.cmake ${viewer_files}
  VERBATIM)

add_library(
  profrt_writers STATIC
  firefox.cpp
  folded.cpp
  heading.cpp
  html/html.cpp
  html/page_data.cpp
  html/source_excerpts.cpp
  json.cpp
  pprof/gzip.cpp
  pprof/pprof.cpp
  saved.cpp
  speedscope.cpp
  subset.cpp
  svg/captions.cpp
  svg/svg.cpp
  terminal/breakdown.cpp
  terminal/callers.cpp
  terminal/diff.cpp
  terminal/lines.cpp
  terminal/page.cpp
  terminal/summary.cpp
  terminal/tree.cpp
  "${page_template}")
profrt_target_defaults(profrt_writers)
target_compile_definitions(profrt_writers PRIVATE ZLIB_CONST)
target_include_directories(profrt_writers SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}")
target_link_libraries(profrt_writers PUBLIC profrt_model PRIVATE profrt_symbolize nlohmann_json::nlohmann_json ZLIB::ZLIB)

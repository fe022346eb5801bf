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
  terminal/annotation.cpp
  terminal/breakdown.cpp
  terminal/callers.cpp
  terminal/declarations.cpp
  terminal/diff.cpp
  terminal/findings.cpp
  terminal/instructions.cpp
  terminal/lines.cpp
  terminal/page.cpp
  terminal/summary.cpp
  terminal/tree.cpp
  verdict.cpp)
profrt_target_defaults(profrt_writers)
target_compile_definitions(profrt_writers PRIVATE ZLIB_CONST)
target_include_directories(profrt_writers SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}")
target_link_libraries(profrt_writers PUBLIC profrt_model PRIVATE profrt_symbolize profrt_viewer nlohmann_json::nlohmann_json ZLIB::ZLIB)

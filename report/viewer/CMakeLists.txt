find_program(PROFRT_ESBUILD esbuild REQUIRED DOC "The bundler for the report page's scripts and styles")

set(bundle "${CMAKE_CURRENT_BINARY_DIR}/bundle")
set(page_template "${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.js *.css)
add_custom_command(
  OUTPUT "${page_template}"
  BYPRODUCTS "${bundle}.js" "${bundle}.css"
  COMMAND "${PROFRT_ESBUILD}" bundle=main.js bundle=style/main.css "--outdir=${CMAKE_CURRENT_BINARY_DIR}" --bundle
          --format=esm --log-level=warning
  COMMAND "${CMAKE_COMMAND}" -DPAGE=page.html "-DSTYLE=${bundle}.css" "-DSCRIPT=${bundle}.js"
          "-DOUTPUT=${page_template}" -P embed_page.cmake
  DEPENDS page.html embed_page.cmake ${sources}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Bundling the report page"
  VERBATIM)

add_library(profrt_viewer STATIC "${page_template}")
profrt_target_defaults(profrt_viewer)

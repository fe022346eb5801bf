add_library(profrt_manual STATIC command_spec.cpp completion.cpp man_page.cpp)
profrt_target_defaults(profrt_manual)
target_link_libraries(profrt_manual PUBLIC profrt_integrations CLI11::CLI11)
target_compile_options(profrt_manual PRIVATE -O0)

# The build runs this program.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_executable(profrt-manual main.cpp)
profrt_target_defaults(profrt-manual)
target_link_libraries(profrt-manual PRIVATE profrt_manual profrt_subcommands profrt_cli)

set(share "${CMAKE_CURRENT_BINARY_DIR}/share")
set(closing "${CMAKE_CURRENT_SOURCE_DIR}/closing.roff")
add_custom_command(
  OUTPUT "${share}/man/man1/profrt.1"
  COMMAND profrt-manual ${PROJECT_VERSION} "${closing}" "${share}"
  DEPENDS profrt-manual "${closing}"
  COMMENT "Writing man pages and shell completion"
  VERBATIM)
add_custom_target(profrt_manual_pages ALL DEPENDS "${share}/man/man1/profrt.1")
# Optional, so that one who built only some targets can still install them.
install(DIRECTORY "${share}/" DESTINATION share OPTIONAL)

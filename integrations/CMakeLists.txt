# For a project that adds this one with FetchContent or add_subdirectory.
set_property(GLOBAL PROPERTY PROFRT_DATA_DIR "${CMAKE_CURRENT_SOURCE_DIR}/presets")
include(cmake/ProfrtEnable.cmake)

if(PROFRT_BUILD_TOOLS)
  include(commands.cmake)
  add_subdirectory(manual)
endif()

if(NOT profrt_is_top_level)
  return()
endif()

add_subdirectory(harness)

include(cmake/ProfrtTarget.cmake)
profrt_target_of_compiler(profrt_own_target)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(profrt-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/profrt-config.cmake.in profrt-config.cmake @ONLY)
install(FILES cmake/ProfrtEnable.cmake cmake/ProfrtTarget.cmake "${CMAKE_CURRENT_BINARY_DIR}/profrt-config.cmake"
              "${CMAKE_CURRENT_BINARY_DIR}/profrt-config-version.cmake" DESTINATION lib/cmake/profrt)
install(FILES presets/ProfrtPresets.cmake presets/keep-functions-apart.specs DESTINATION share/profrt)

list(TRANSFORM PROFRT_TARGETS PREPEND lib/ OUTPUT_VARIABLE other_libs)
foreach(pc_lib lib ${other_libs})
  string(REGEX REPLACE "[^/]+" ".." pc_to_prefix "${pc_lib}/pkgconfig")
  string(REGEX REPLACE "^lib/include$" include pc_include "${pc_lib}/include")
  configure_file(cmake/profrt.pc.in ${pc_lib}/profrt.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${pc_lib}/profrt.pc" DESTINATION ${pc_lib}/pkgconfig)
endforeach()

include(cmake/preload-links.cmake)

install(DIRECTORY rust lean DESTINATION share/profrt PATTERN target EXCLUDE PATTERN .lake EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION share/doc/profrt OPTIONAL)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md"
              "${PROJECT_SOURCE_DIR}/CONTRIBUTING.md" DESTINATION share/doc/profrt OPTIONAL)

include(cmake/packaging.cmake)

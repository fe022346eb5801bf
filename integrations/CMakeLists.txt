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

include(CMakePackageConfigHelpers)
write_basic_package_version_file(profrt-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/profrt-config.cmake cmake/ProfrtEnable.cmake
              "${CMAKE_CURRENT_BINARY_DIR}/profrt-config-version.cmake" DESTINATION lib/cmake/profrt)
install(FILES presets/ProfrtPresets.cmake presets/keep-functions-apart.specs DESTINATION share/profrt)

configure_file(cmake/profrt.pc.in profrt.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/profrt.pc" DESTINATION lib/pkgconfig)

install(DIRECTORY rust lean DESTINATION share/profrt PATTERN target EXCLUDE PATTERN .lake EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION share/doc/profrt OPTIONAL)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md"
              "${PROJECT_SOURCE_DIR}/CONTRIBUTING.md" DESTINATION share/doc/profrt OPTIONAL)

include(cmake/packaging.cmake)

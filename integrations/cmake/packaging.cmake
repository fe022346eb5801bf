# `cpack` in the build folder makes a .deb and an archive that can be unpacked anywhere. Both hold the runtimes of
# PROFRT_TARGETS too, and are named for the target of the rest.

include("${CMAKE_CURRENT_LIST_DIR}/ProfrtTarget.cmake")
profrt_target_of_compiler(package_target)
string(REGEX REPLACE "-linux(-gnu)?" "" package_platform "${package_target}")

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/" "/node_modules/" "/target/" "/\\\\.lake/")
set(CPACK_PACKAGE_FILE_NAME "profrt-${PROJECT_VERSION}-linux-${package_platform}")
set(CPACK_PACKAGE_VENDOR "The profrt project")
set(CPACK_PACKAGE_CONTACT "The profrt project")
set(CPACK_PACKAGE_DESCRIPTION
    "Link a C, C++, Rust or Lean program with -lprofrt, run it with PROFRT=1, and\nread the profile with profrt-report.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# Otherwise it is this machine's, even in a cross build.
if(package_platform STREQUAL "aarch64")
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
elseif(package_platform STREQUAL "x86_64")
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
endif()
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The runtime opens libunwind only if it is there, so dpkg-shlibdeps cannot see the need.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libunwind8, libc6-dbg")
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/packaging-by-generator.cmake")

include(CPack)

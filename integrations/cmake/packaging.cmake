# `cpack` in the build folder makes a .deb and an archive that can be unpacked anywhere.

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/" "/node_modules/" "/target/" "/\\\\.lake/")
set(CPACK_PACKAGE_FILE_NAME "profrt-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_VENDOR "The profrt project")
set(CPACK_PACKAGE_CONTACT "The profrt project")
set(CPACK_PACKAGE_DESCRIPTION
    "Link a C, C++, Rust or Lean program with -lprofrt, run it with PROFRT=1, and\nread the profile with profrt-report.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The runtime opens libunwind only if it is there, so dpkg-shlibdeps cannot see the need.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libunwind8, libc6-dbg")
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/packaging-by-generator.cmake")

include(CPack)

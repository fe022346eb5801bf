# Run by cpack on the staged files of the .deb: Debian's zsh looks for a package's completion in a folder of its own.
set(zsh "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share/zsh")
if(EXISTS "${zsh}/site-functions")
  file(RENAME "${zsh}/site-functions" "${zsh}/vendor-completions")
endif()

# cpack would give dpkg-shlibdeps every library, and that fails on those of other targets. They need nothing from this
# machine, so only the rest is given to it.
set(staged "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
file(GLOB other_runtimes "${staged}/lib/*/libprofrt_impl.a")
if(other_runtimes)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS OFF)
  find_program(shlibdeps dpkg-shlibdeps REQUIRED)
  file(GLOB binaries "${staged}/bin/*" "${staged}/lib/libprofrt-preload.so")
  # It runs only in the source tree of a package.
  set(source "${CPACK_TEMPORARY_DIRECTORY}-shlibdeps")
  file(WRITE "${source}/debian/control" "")
  execute_process(COMMAND "${shlibdeps}" --ignore-missing-info -O ${binaries} WORKING_DIRECTORY "${source}"
                  OUTPUT_VARIABLE needs OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "^.*Depends=" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${needs}")
endif()

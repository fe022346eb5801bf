# A program cannot start with a library preloaded that is for another C library. glibc's loader replaces $PLATFORM in a
# path with one of the names below, while musl's takes it as it is, and skips a file that is missing. So with these
# links, lib/profrt/$PLATFORM/LIBRARY in LD_PRELOAD gives each process the runtime that fits it.

function(profrt_install_preload_links name target_folder)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/preload-links/${name}")
  file(MAKE_DIRECTORY "${folder}")
  foreach(library libprofrt-preload.so libprofrt-heap-preload.so libprofrt-lean-checker.so)
    file(CREATE_LINK "../../${target_folder}${library}" "${folder}/${library}" SYMBOLIC)
  endforeach()
  install(DIRECTORY "${folder}" DESTINATION lib/profrt)
endfunction()

if(profrt_own_target STREQUAL "x86_64-linux-gnu")
  foreach(platform x86_64 haswell xeon_phi)
    profrt_install_preload_links(${platform} "")
  endforeach()
  if("x86_64-linux-musl" IN_LIST PROFRT_TARGETS)
    profrt_install_preload_links("$PLATFORM" x86_64-linux-musl/)
  endif()
elseif(profrt_own_target STREQUAL "aarch64-linux-gnu")
  profrt_install_preload_links(aarch64 "")
endif()

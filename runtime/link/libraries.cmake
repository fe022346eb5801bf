# Makes the files that users link, in one folder laid out like the installed lib/.
set(profrt_lib "${CMAKE_CURRENT_BINARY_DIR}/lib")
file(MAKE_DIRECTORY "${profrt_lib}")
find_program(PROFRT_GNU_LD NAMES ld.bfd ld REQUIRED)

# The object NAME.o in the build folder, joined from those of the targets that follow NAME, with every hidden symbol made local. The
# host then shares nothing with it: not memcpy, and not an inline function that it may have compiled with a sanitizer.
# The standard library's templates ask to be visible, so they are named by their mangled prefixes.
function(profrt_joined_object name)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_custom_command(
    OUTPUT "${object}"
    COMMAND "${PROFRT_GNU_LD}" -r --force-group-allocation --gc-sections --gc-keep-exported -o "${object}" ${objects}
    COMMAND "${CMAKE_OBJCOPY}" --localize-hidden --wildcard "--localize-symbol=_ZS*" "--localize-symbol=_ZNS*"
            "--localize-symbol=_ZNKS*" "${object}"
    DEPENDS ${ARGN} ${objects}
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

function(profrt_archive name)
  profrt_joined_object(${name} ${ARGN})
  add_library(${name} STATIC "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY "${profrt_lib}")
  install(TARGETS ${name} DESTINATION lib)
endfunction()

# The object NAME.o, which goes beside ARCHIVE.
function(profrt_loose_object name source archive)
  profrt_runtime_objects(${name} ${source})
  add_custom_command(
    OUTPUT "${profrt_lib}/${name}.o"
    COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_OBJECTS:${name}>" "${profrt_lib}/${name}.o"
    DEPENDS ${name} "$<TARGET_OBJECTS:${name}>"
    VERBATIM)
  add_custom_target(${name}_file DEPENDS "${profrt_lib}/${name}.o")
  add_dependencies(${archive} ${name}_file)
  install(FILES "${profrt_lib}/${name}.o" DESTINATION lib)
endfunction()

# A linker script that names the files that follow.
function(profrt_script script)
  list(JOIN ARGN " " files)
  file(CONFIGURE OUTPUT "${profrt_lib}/${script}" CONTENT "INPUT(${files})\n")
  install(FILES "${profrt_lib}/${script}" DESTINATION lib)
endfunction()

# Distributions turn these linker features on, and each makes a library demand a recent glibc. A linker that does not know
# the option does not have the feature.
include(CheckLinkerFlag)
set(profrt_old_glibc_options "")
foreach(keyword nopack-relative-relocs nomark-plt)
  string(MAKE_C_IDENTIFIER "PROFRT_LINKER_HAS_${keyword}" known)
  check_linker_flag(C "LINKER:--fatal-warnings,-z,${keyword}" ${known})
  if(${known})
    list(APPEND profrt_old_glibc_options "LINKER:-z,${keyword}")
  endif()
endforeach()

# C++ objects must come as JOINED ones, or CMake would also link the C++ library.
function(profrt_preload name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ANCHORS;JOINED;ARCHIVES")
  list(TRANSFORM arg_ANCHORS REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
  profrt_joined_object(${name}_joined ${arg_JOINED})
  add_library(${name} MODULE ${arg_ANCHORS} "${CMAKE_CURRENT_BINARY_DIR}/${name}_joined.o")
  target_link_libraries(${name} PRIVATE ${arg_ARCHIVES})
  target_link_options(${name} PRIVATE -fno-sanitize=all "LINKER:-z,now" "LINKER:-z,nodelete" "LINKER:-Bsymbolic"
                      "LINKER:--eh-frame-hdr" ${profrt_old_glibc_options})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY "${profrt_lib}")
  install(TARGETS ${name} DESTINATION lib)
endfunction()

profrt_archive(profrt_impl profrt_parts profrt_process)
profrt_loose_object(profrt_anchor link/anchor.S profrt_impl)
profrt_loose_object(profrt_notifications interpose/dynamic_only.c profrt_impl)
profrt_script(libprofrt.so profrt_anchor.o profrt_notifications.o libprofrt_impl.a)
profrt_loose_object(profrt_anchor_static link/anchor.S profrt_impl)
profrt_script(libprofrt.a profrt_anchor_static.o libprofrt_impl.a)
target_compile_definitions(profrt_anchor_static PRIVATE PROFRT_STATIC_ANCHOR)
profrt_runtime_objects(profrt_preloaded_lean link/preloaded_lean.cpp ${profrt_loader_sources} base/memory_functions.cpp)
profrt_preload(profrt-preload ANCHORS profrt_anchor profrt_notifications JOINED profrt_preloaded_lean ARCHIVES profrt_impl)

profrt_archive(profrt_heap_impl profrt_heap_hooks)
profrt_runtime_objects(profrt_calls_start link/calls_start.c)
target_sources(profrt_heap_impl PRIVATE "$<TARGET_OBJECTS:profrt_calls_start>")
profrt_loose_object(profrt_heap_anchor link/heap_anchor.S profrt_heap_impl)
foreach(script libprofrt-heap.so libprofrt-heap.a)
  profrt_script(${script} profrt_heap_anchor.o libprofrt_heap_impl.a)
endforeach()
profrt_preload(profrt-heap-preload ANCHORS profrt_anchor profrt_notifications profrt_heap_anchor JOINED profrt_preloaded_lean
               ARCHIVES profrt_impl profrt_heap_impl)
profrt_preload(profrt-lean-checker JOINED profrt_checker_hooks)

install(FILES include/profrt.h DESTINATION include)

# For projects that include this one, and our own examples.
add_library(profrt INTERFACE)
add_library(profrt::profrt ALIAS profrt)
target_include_directories(profrt INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(profrt INTERFACE "${profrt_lib}/profrt_anchor_static.o" profrt_impl)

add_library(profrt_heap INTERFACE)
add_library(profrt::heap ALIAS profrt_heap)
target_link_libraries(profrt_heap INTERFACE "${profrt_lib}/profrt_heap_anchor.o" profrt_heap_impl profrt)

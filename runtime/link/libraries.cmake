# Makes the files that users link, in one folder laid out like the installed lib/.
set(profrt_lib "${CMAKE_CURRENT_BINARY_DIR}/lib")
file(MAKE_DIRECTORY "${profrt_lib}")

# Joins the objects of the targets that follow OUTPUT into one, and makes every hidden symbol local. The host then shares
# nothing with the runtime: not memcpy, and not an inline function that it may have compiled with a sanitizer.
function(profrt_prelink output)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${PROFRT_GNU_LD}" -r --force-group-allocation -o "${output}" ${objects}
    COMMAND "${CMAKE_OBJCOPY}" --localize-hidden "${output}"
    DEPENDS ${ARGN} ${objects}
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
find_program(PROFRT_GNU_LD NAMES ld.bfd ld REQUIRED)

set(profrt_object "${CMAKE_CURRENT_BINARY_DIR}/profrt.o")
profrt_prelink("${profrt_object}" profrt_parts profrt_process)

profrt_runtime_objects(profrt_anchor link/anchor.S)
profrt_runtime_objects(profrt_anchor_static link/anchor.S)
target_compile_definitions(profrt_anchor_static PRIVATE PROFRT_STATIC_ANCHOR)
foreach(anchor profrt_anchor profrt_anchor_static)
  add_custom_command(
    OUTPUT "${profrt_lib}/${anchor}.o"
    COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_OBJECTS:${anchor}>" "${profrt_lib}/${anchor}.o"
    DEPENDS ${anchor} "$<TARGET_OBJECTS:${anchor}>"
    VERBATIM)
endforeach()
file(CONFIGURE OUTPUT "${profrt_lib}/libprofrt.so" CONTENT "INPUT(profrt_anchor.o libprofrt_impl.a)\n")
file(CONFIGURE OUTPUT "${profrt_lib}/libprofrt.a" CONTENT "INPUT(profrt_anchor_static.o libprofrt_impl.a)\n")

add_custom_target(profrt_anchors DEPENDS "${profrt_lib}/profrt_anchor.o" "${profrt_lib}/profrt_anchor_static.o")
add_library(profrt_impl STATIC "${profrt_object}")
add_dependencies(profrt_impl profrt_anchors)
set_target_properties(profrt_impl PROPERTIES LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY "${profrt_lib}")

add_library(profrt-preload MODULE $<TARGET_OBJECTS:profrt_anchor>)
target_link_libraries(profrt-preload PRIVATE profrt_impl)
target_link_options(profrt-preload PRIVATE -fno-sanitize=all "LINKER:-z,now" "LINKER:-z,nodelete" "LINKER:-Bsymbolic")
set_target_properties(profrt-preload PROPERTIES LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY "${profrt_lib}")

# For projects that include this one, and our own examples.
add_library(profrt INTERFACE)
add_library(profrt::profrt ALIAS profrt)
target_include_directories(profrt INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(profrt INTERFACE "${profrt_lib}/profrt_anchor_static.o" profrt_impl)

install(FILES include/profrt.h DESTINATION include)
install(FILES "${profrt_lib}/libprofrt.so" "${profrt_lib}/libprofrt.a" "${profrt_lib}/profrt_anchor.o"
              "${profrt_lib}/profrt_anchor_static.o" DESTINATION lib)
install(TARGETS profrt_impl profrt-preload DESTINATION lib)

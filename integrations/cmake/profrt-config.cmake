# find_package(profrt) gives the targets profrt::profrt and profrt::heap, and the function profrt_enable().

get_filename_component(profrt_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(profrt_PREFIX "${profrt_PREFIX}/../../.." ABSOLUTE)

if(NOT TARGET profrt::profrt)
  # The libraries are linker scripts that name files beside them, so they are found through -L and not by path.
  add_library(profrt::profrt INTERFACE IMPORTED)
  set_target_properties(
    profrt::profrt
    PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${profrt_PREFIX}/include"
               INTERFACE_LINK_OPTIONS "-L${profrt_PREFIX}/lib"
               INTERFACE_LINK_LIBRARIES -lprofrt
               INTERFACE_LINK_DEPENDS "${profrt_PREFIX}/lib/libprofrt_impl.a")

  add_library(profrt::heap INTERFACE IMPORTED)
  set_target_properties(profrt::heap PROPERTIES INTERFACE_LINK_LIBRARIES "-lprofrt-heap;profrt::profrt")
endif()

set_property(GLOBAL PROPERTY PROFRT_DATA_DIR "${profrt_PREFIX}/share/profrt")
include("${CMAKE_CURRENT_LIST_DIR}/ProfrtEnable.cmake")

include(${CMAKE_CURRENT_SOURCE_DIR}/llvm.cmake)
find_package(fmt REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

add_library(
  profrt_symbolize STATIC
  debug/debuginfod.cpp
  debug/dwarf.cpp
  debug/dwarf_names.cpp
  debug/identity.cpp
  debug/locator.cpp
  demangle.cpp
  elf/dependencies.cpp
  elf/elf_file.cpp
  elf/function_finder.cpp
  elf/indirect_names.cpp
  elf/mini_debug_info.cpp
  elf/plt.cpp
  elf/symbol_table.cpp
  elf/unwind_ranges.cpp
  elf/x86_64.cpp
  frame_builder.cpp
  inspect.cpp
  isolation.cpp
  lean/declarations.cpp
  lean/ilean.cpp
  lean/library_roots.cpp
  mapped_file.cpp
  module_namer.cpp
  naming.cpp
  open_module.cpp
  perf_map.cpp
  schemes/brackets.cpp
  schemes/clone_suffix.cpp
  schemes/cpp.cpp
  schemes/d.cpp
  schemes/lean.cpp
  schemes/lean_name.cpp
  schemes/ocaml.cpp
  schemes/rust.cpp
  symbolizer.cpp)
profrt_target_defaults(profrt_symbolize)
target_link_libraries(profrt_symbolize PRIVATE profrt_llvm fmt::fmt LibLZMA::LibLZMA nlohmann_json::nlohmann_json
                                               ZLIB::ZLIB ${CMAKE_DL_LIBS})

include(${CMAKE_CURRENT_SOURCE_DIR}/llvm.cmake)
find_package(fmt REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(profrt_symbolize STATIC ${sources})
profrt_target_defaults(profrt_symbolize)
target_link_libraries(profrt_symbolize PRIVATE profrt_llvm fmt::fmt LibLZMA::LibLZMA nlohmann_json::nlohmann_json
                                               PkgConfig::UTF8PROC ZLIB::ZLIB ${CMAKE_DL_LIBS})

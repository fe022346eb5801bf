include(${CMAKE_CURRENT_SOURCE_DIR}/llvm.cmake)
find_package(fmt REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(profrt_symbolize STATIC ${sources})
profrt_target_defaults(profrt_symbolize)
target_link_libraries(profrt_symbolize PRIVATE profrt_llvm fmt::fmt LibLZMA::LibLZMA nlohmann_json::nlohmann_json
                                               ZLIB::ZLIB ${CMAKE_DL_LIBS})

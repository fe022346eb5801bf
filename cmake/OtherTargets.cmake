# For each of PROFRT_TARGETS, builds the runtime again with a cross compiler, and installs it in lib/TARGET.

include(ExternalProject)

foreach(target ${PROFRT_TARGETS})
  set(toolchain "${CMAKE_CURRENT_LIST_DIR}/targets/${target}.cmake")
  if(NOT EXISTS "${toolchain}")
    file(GLOB known RELATIVE "${CMAKE_CURRENT_LIST_DIR}/targets" "${CMAKE_CURRENT_LIST_DIR}/targets/*.cmake")
    string(REPLACE ".cmake" "" known "${known}")
    message(FATAL_ERROR "PROFRT_TARGETS has ${target}, which profrt cannot build for. Choose from: ${known}")
  endif()
  set(folder "${PROJECT_BINARY_DIR}/targets/${target}")
  ExternalProject_Add(
    runtime-${target}
    SOURCE_DIR "${PROJECT_SOURCE_DIR}"
    PREFIX "${folder}-steps"
    BINARY_DIR "${folder}"
    # The flags in the environment are for this machine's compiler.
    CMAKE_ARGS "-DCMAKE_TOOLCHAIN_FILE=${toolchain}" -DPROFRT_BUILD_TOOLS=OFF "-DPROFRT_WERROR=${PROFRT_WERROR}"
               -DCMAKE_C_FLAGS= -DCMAKE_CXX_FLAGS= -DCMAKE_ASM_FLAGS= -DCMAKE_MODULE_LINKER_FLAGS= -DCMAKE_EXE_LINKER_FLAGS=
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
  install(DIRECTORY "${folder}/runtime/lib/" DESTINATION "lib/${target}")
  # The tree's own include folder may be /usr/include, which holds this machine's C library too.
  install(FILES "${PROJECT_SOURCE_DIR}/runtime/include/profrt.h" DESTINATION "lib/${target}/include")
  install(FILES "${PROJECT_SOURCE_DIR}/integrations/harness/google_benchmark.h"
          DESTINATION "lib/${target}/include/profrt")
endforeach()

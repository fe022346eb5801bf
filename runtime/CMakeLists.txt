# The runtime is linked into other people's programs, so it depends on libc alone and takes no flags from the build
# around it that would change that.
set(profrt_runtime_options
    -Os -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -fno-stack-protector -fno-plt -fno-lto -fno-sanitize=all
    -fcf-protection=none -fomit-frame-pointer -foptimize-sibling-calls -fno-strict-aliasing -DNDEBUG
    "$<$<COMPILE_LANGUAGE:CXX>:-include${CMAKE_CURRENT_SOURCE_DIR}/link/plain_headers.h>"
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-fno-threadsafe-statics>")

include(platform.cmake)

function(profrt_runtime_objects target)
  add_library(${target} OBJECT ${ARGN})
  profrt_target_defaults(${target})
  target_compile_options(${target} PRIVATE ${profrt_runtime_options})
  target_include_directories(${target} PUBLIC ${profrt_platform_includes})
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)
endfunction()

function(profrt_sources_in result)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE code)
  list(TRANSFORM ARGN APPEND "/*.S" OUTPUT_VARIABLE assembly)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${code} ${assembly})
  profrt_keep_this_platform(sources)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# The parts with no hooks, which the unit tests link too.
profrt_sources_in(parts arch lean libc log modules os sampler signals unwind heap wall)
set(hooks heap/hooks.cpp heap/operator_hooks.cpp)
list(REMOVE_ITEM parts arch/${profrt_cpu}/entry.S ${hooks})
profrt_runtime_objects(profrt_parts ${parts})

profrt_sources_in(process process)
profrt_runtime_objects(profrt_process arch/${profrt_cpu}/entry.S base/memory_functions.cpp ${process})

# -lprofrt-heap shares no symbol with the runtime, so it has its own copies of what it needs.
profrt_runtime_objects(profrt_heap_hooks ${hooks} ${profrt_loader_sources} base/memory_functions.cpp)

# Every host carries this code, so all is compiled for size but what runs for each frame, sample or allocation.
set_source_files_properties(
  heap/hooks.cpp
  log/name_table.cpp
  process/backtrace.cpp
  sampler/sample_stream.cpp
  unwind/dwarf/cfi.cpp
  unwind/fast_path.cpp
  unwind/recursion.cpp
  PROPERTIES COMPILE_OPTIONS -O2)
# Or the compiler turns memmove's loops into calls of memmove.
set_source_files_properties(
  base/memory_functions.cpp
  PROPERTIES COMPILE_OPTIONS "-O2;-ffreestanding")

include(link/libraries.cmake)

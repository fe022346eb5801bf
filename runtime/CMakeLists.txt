# The runtime is linked into other people's programs, so it depends on libc alone and takes no flags from the build
# around it that would change that.
set(profrt_runtime_options
    -Os -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -fno-stack-protector -fno-plt -fno-lto -fno-sanitize=all
    -fcf-protection=none -fomit-frame-pointer -foptimize-sibling-calls -fno-strict-aliasing -DNDEBUG
    "$<$<COMPILE_LANGUAGE:CXX>:-include${CMAKE_CURRENT_SOURCE_DIR}/link/plain_headers.h>"
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-fno-threadsafe-statics>")

function(profrt_runtime_objects target)
  add_library(${target} OBJECT ${ARGN})
  profrt_target_defaults(${target})
  target_compile_options(${target} PRIVATE ${profrt_runtime_options})
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)
endfunction()

file(GLOB module_sources CONFIGURE_DEPENDS modules/*.cpp)

# The parts with no global state and no hooks, which the unit tests link too.
profrt_runtime_objects(
  profrt_parts
  arch/instruction.cpp
  arch/stack_switch.S
  heap/byte_sampling.cpp
  log/console.cpp
  log/name_table.cpp
  log/profile_file.cpp
  ${module_sources}
  sampler/clocks.cpp
  sampler/code_map.cpp
  sampler/interpreted_stack.cpp
  sampler/pushed_frames.cpp
  sampler/recorder.cpp
  sampler/sample_stream.cpp
  sampler/stack_capture.cpp
  sys/elf_image.cpp
  sys/loader.cpp
  sys/time.cpp
  unwind/call_site.cpp
  unwind/cfi.cpp
  unwind/eh_frame.cpp
  unwind/gap.cpp
  unwind/inference.cpp
  unwind/libunwind.cpp
  unwind/lost_frame_pointer.cpp
  unwind/plain_walk.cpp
  unwind/recursion.cpp
  unwind/rule_lookup.cpp
  unwind/stack_effects.cpp
  unwind/walker.cpp)
include(lean/sources.cmake)

profrt_runtime_objects(
  profrt_process
  arch/entry.S
  heap/live_heap.cpp
  heap/profiler.cpp
  heap/sites.cpp
  process/api.cpp
  process/backtrace.cpp
  process/copies.cpp
  process/environment.cpp
  process/exec_hooks.cpp
  process/exit_hooks.cpp
  process/heap_mode.cpp
  process/libc.cpp
  process/lifecycle.cpp
  process/limit_hooks.cpp
  process/signal_handlers.cpp
  process/signal_hooks.cpp
  process/state.cpp
  process/threads.cpp
  process/wall_mode.cpp
  sampler/sampler.cpp
  sampler/thread.cpp
  signals/router.cpp
  signals/thread_stack.cpp
  sys/memory_functions.cpp
  wall/sleeper.cpp
  wall/watcher.cpp)

# -lprofrt-heap shares no symbol with the runtime, so it has its own copies of what it needs.
profrt_runtime_objects(profrt_heap_hooks heap/hooks.cpp heap/operator_hooks.cpp sys/elf_image.cpp sys/loader.cpp
                       sys/memory_functions.cpp)

# Every host carries this code, so all is compiled for size but what runs for each frame, sample or allocation.
set_source_files_properties(
  heap/hooks.cpp
  log/name_table.cpp
  process/backtrace.cpp
  sampler/sample_stream.cpp
  unwind/cfi.cpp
  unwind/plain_walk.cpp
  unwind/recursion.cpp
  PROPERTIES COMPILE_OPTIONS -O2)
# Or the compiler turns memmove's loops into calls of memmove.
set_source_files_properties(
  sys/memory_functions.cpp
  PROPERTIES COMPILE_OPTIONS "-O2;-ffreestanding")

include(link/libraries.cmake)

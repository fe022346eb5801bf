# The runtime is linked into other people's programs, so it depends on libc alone and takes no flags from the build
# around it that would change that.
set(profrt_runtime_options
    -O2 -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -fno-stack-protector -fno-plt -fno-lto -fno-sanitize=all
    -fcf-protection=none -fomit-frame-pointer -foptimize-sibling-calls -fno-strict-aliasing -DNDEBUG
    -ffunction-sections -falign-functions=1 "$<$<CXX_COMPILER_ID:GNU>:-fno-align-jumps;-fno-reorder-blocks-and-partition>"
    "$<$<CXX_COMPILER_ID:Clang>:-fno-unroll-loops;-fno-vectorize>"
    "$<$<COMPILE_LANGUAGE:CXX>:-include${CMAKE_CURRENT_SOURCE_DIR}/link/plain_headers.h>"
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-fno-threadsafe-statics>")

include(platform.cmake)
include(arch/${profrt_cpu}/options.cmake OPTIONAL)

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
profrt_sources_in(parts arch context engines lean libc modules os recording sandbox signals stack threads unwind)
profrt_sources_in(hooks engines/heap/hooks)
# The heap engine's entry is in assembly.
set(entries arch/${profrt_cpu}/entry.S arch/${profrt_cpu}/syscall_entry.S engines/heap/heap_engine.cpp)
profrt_sources_in(checker lean/checker)
list(REMOVE_ITEM parts ${entries} ${hooks} ${checker})
profrt_runtime_objects(profrt_parts ${parts})

profrt_sources_in(process api interpose process)
profrt_runtime_objects(profrt_process ${entries} base/memory_functions.cpp ${process})

# -lprofrt-heap shares no symbol with the runtime, so it has its own copies of what it needs.
set(detours arch/detour_room.cpp arch/${profrt_cpu}/detour.cpp arch/${profrt_cpu}/instruction.cpp)
profrt_runtime_objects(profrt_heap_hooks ${hooks} ${profrt_loader_sources} ${detours} arch/${profrt_cpu}/detour_gates.S
                       base/memory_functions.cpp)

# So has the library that `profrt lean` preloads.
profrt_runtime_objects(profrt_checker_hooks ${checker} lean/hooks.cpp ${profrt_loader_sources} ${detours}
                       arch/${profrt_cpu}/detour_gates.S)

# Every host carries all of this, so only what runs for each frame, allocation or region is built for speed. The rest runs
# once for a process, a thread or a module, or finds its code out of the caches anyway.
profrt_sources_in(cold engines/cpu engines/heap/hooks engines/wall interpose libc modules os process recording sandbox signals threads)
list(REMOVE_ITEM cold engines/heap/hooks/hooks.cpp os/time.cpp)
# These find the rule for an address, which is then cached.
profrt_sources_in(rule_finders unwind/${profrt_cpu})
list(APPEND cold ${rule_finders} ${detours} interpose/dynamic_only.c
     unwind/dwarf/cfi.cpp unwind/dwarf/eh_frame.cpp unwind/dwarf/expression.cpp unwind/dwarf/libunwind.cpp unwind/fallback_unwinder.cpp
     unwind/rule_lookup.cpp unwind/walker.cpp context/pool.cpp context/suspended.cpp stack/pushed_frames.cpp
     engines/heap/held_memory.cpp engines/heap/hook_installation.cpp
     stack/generated_code.cpp lean/hooks.cpp lean/interpreter.cpp lean/landmarks.cpp lean/names.cpp)
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-Oz PROFRT_COMPILER_HAS_OZ)
# Left to itself, gcc forgets that each function that it does not inline also takes an unwind table.
set(for_size "$<IF:$<BOOL:${PROFRT_COMPILER_HAS_OZ}>,-Oz,-Os>"
             "$<$<CXX_COMPILER_ID:GNU>:--param=uninlined-function-insns=20>")
set_source_files_properties(${cold} PROPERTIES COMPILE_OPTIONS "${for_size}")

# Or gcc makes wide loads of words that it has only just stored, and those must wait for the stores.
set_source_files_properties(api/backtrace.cpp stack/stack_capture.cpp engines/heap/heap_engine.cpp engines/heap/history.cpp
                            engines/heap/live_heap.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
# Or the speed of these short loops varies with whatever happens to be linked before them.
set_source_files_properties(unwind/fast_path.cpp unwind/recursion.cpp PROPERTIES COMPILE_OPTIONS -falign-functions=64)

# Or the compiler turns memmove's loops into calls of memmove.
set_source_files_properties(
  base/memory_functions.cpp
  PROPERTIES COMPILE_OPTIONS "-O2;-ffreestanding")

include(link/libraries.cmake)

add_library(
  profrt_reader STATIC
  aliasing/cycle.cpp
  aliasing/kernel_time.cpp
  aliasing/placement.cpp
  aliasing/stack_groups.cpp
  aliasing/steady.cpp
  context_frames.cpp
  heap.cpp
  live_processes.cpp
  reader.cpp
  record_file.cpp
  runs.cpp
  samples.cpp
  tables.cpp
  tally.cpp
  weights.cpp)
profrt_target_defaults(profrt_reader)
target_compile_options(profrt_reader PRIVATE -Wno-missing-field-initializers)
target_link_libraries(profrt_reader PRIVATE fmt::fmt)

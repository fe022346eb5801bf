add_library(
  profrt_reader STATIC
  heap.cpp
  reader.cpp
  record_file.cpp
  runs.cpp
  samples.cpp
  tables.cpp
  tally.cpp
  weights.cpp)
profrt_target_defaults(profrt_reader)
target_link_libraries(profrt_reader PRIVATE fmt::fmt)

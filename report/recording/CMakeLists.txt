add_library(
  profrt_recording STATIC
  heap.cpp
  reader.cpp
  record_file.cpp
  runs.cpp
  samples.cpp
  tables.cpp
  weights.cpp)
profrt_target_defaults(profrt_recording)
target_link_libraries(profrt_recording PRIVATE fmt::fmt)

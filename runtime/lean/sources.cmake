target_sources(profrt_parts PRIVATE lean/interpreter.cpp lean/landmarks.cpp lean/names.cpp)
# These two run once for the process and once for each name, so size counts for more than speed.
set_source_files_properties(lean/landmarks.cpp lean/names.cpp PROPERTIES COMPILE_OPTIONS -Os)

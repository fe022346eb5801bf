// A member of -lprofrt-heap that the linker takes only for a program that calls profrt_start. It tells the hooks so.

int profrt_on_start(const char* mode, const char* folder);

/// The runtime's own is weak, and gives way.
__attribute__((visibility("default"))) int profrt_start(const char* mode, const char* folder) {
  return profrt_on_start(mode, folder);
}

__attribute__((visibility("default"))) const char profrt_program_calls_start = 0;

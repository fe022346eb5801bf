// For interpose/dynamic_only.c: the hooks that would hide musl's own function from a static program.

#include <stdio.h>

FILE* profrt_on_popen(const char* command, const char* mode);

__attribute__((weak)) FILE* popen(const char* command, const char* mode) { return profrt_on_popen(command, mode); }

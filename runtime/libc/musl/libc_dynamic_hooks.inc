// For interpose/dynamic_only.c: what is particular to musl.

#include <stdio.h>

FILE* profrt_on_popen(const char* command, const char* mode);

/// In a static program, this would hide musl's own.
__attribute__((weak)) FILE* popen(const char* command, const char* mode) { return profrt_on_popen(command, mode); }

/// musl reads the event only when the list is done, and a copy would be gone by then.
static struct sigevent* substitute_for_list(struct sigevent* event, __attribute__((unused)) struct sigevent* copy) {
  if (event != NULL) profrt_substitute_notification(event, 1);
  return event;
}

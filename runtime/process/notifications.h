#pragma once

// A SIGEV_THREAD notification runs in a thread that libc starts without going through pthread_create, often with every
// signal blocked. So the host's function is replaced by one that takes the thread on first. These two serve the hooks
// in interpose/dynamic_only.c.

#include <signal.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

void profrt_substitute_notification(struct sigevent* event, int is_hosts_own);
/// The definition that the host would have got without the hooks, or null.
void* profrt_next_notifier(const char* name);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

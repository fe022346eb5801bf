#pragma once

// Functions that musl keeps to itself. A static program has them, by way of libc_static_names.inc; in a dynamic one
// they are null.

#include <pthread.h>

#include <csignal>

#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int __pthread_create(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
[[gnu::weak]] int __sigaction(int, const struct sigaction*, struct sigaction*);
/// Has every thread make the system call.
[[gnu::weak]] int __setxid(int call, int first, int second, int third);
/// Returns a negative error number on failure.
[[gnu::weak]] int __clone(int (*)(void*), void* stack, int flags, void* argument, ...);
/// From musl 1.2.5. Given 0, it brings libc's notes on threads up to date in a new process.
[[gnu::weak]] void __post_Fork(int child);
}
#pragma GCC visibility pop

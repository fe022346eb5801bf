// What the headers of a libstdc++ that was built for glibc expect, and musl's lack. The runtime uses none of it.
#pragma once

#include <locale.h>
#include <pthread.h>

#define __GLIBC_PREREQ(major, minor) 0

typedef locale_t __locale_t;

extern "C" int pthread_cond_clockwait(pthread_cond_t*, pthread_mutex_t*, clockid_t, const struct timespec*);

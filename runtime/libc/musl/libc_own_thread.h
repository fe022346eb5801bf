#pragma once

// See libc/functions.h.

#include "runtime/libc/process.h"
#include "runtime/os/signal_set.h"

namespace profrt::libc {

inline int create_own_thread(pthread_t* thread, void* (*routine)(void*), void* argument) noexcept {
  // The default of 128 KiB is too little to start a recording on.
  constexpr std::size_t stack_size = 1 << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  // setuid holds the lock that pthread_create needs until every other thread has taken this signal.
  const os::SignalSet mask = os::change_mask(SIG_UNBLOCK, os::set_of(credentials_signal));
  const int error = libc::pthread_create(thread, &attributes, routine, argument);
  os::change_mask(SIG_BLOCK, mask);
  return error;
}

}  // namespace profrt::libc

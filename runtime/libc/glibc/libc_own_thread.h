#pragma once

// See libc/functions.h.

namespace profrt::libc {

[[gnu::always_inline]] inline int create_own_thread(pthread_t* thread, void* (*routine)(void*),
                                                    void* argument) noexcept {
  return pthread_create(thread, nullptr, routine, argument);
}

}  // namespace profrt::libc

#pragma once

#include <sys/syscall.h>

#include <cstddef>
#include <type_traits>

#if !defined(__x86_64__) || !defined(__linux__)
#error "profrt's runtime supports Linux on x86-64 only"
#endif

namespace profrt::arch {

template <typename T>
[[nodiscard]] inline long to_word(T value) noexcept {
  if constexpr (std::is_null_pointer_v<T>) {
    return 0;
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

/// Returns the kernel's result, a negative error number on failure. Unlike libc's wrappers it leaves errno alone, is no
/// cancellation point and cannot be intercepted. Signal-safe.
template <typename... Arguments>
inline long syscall(long number, Arguments... arguments) noexcept {
  const long words[6] = {to_word(arguments)...};
  register long r10 asm("r10") = words[3];
  register long r8 asm("r8") = words[4];
  register long r9 asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
  return number;
}

}  // namespace profrt::arch

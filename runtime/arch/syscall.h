#pragma once

#include <sys/syscall.h>

#include <cstddef>
#include <type_traits>

#include "runtime/arch/cpu.h"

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

/// Returns the kernel's result, a negative error number on failure. Use only calls that every CPU has: `openat` and
/// `ppoll`, say, and not `open` and `poll`. Signal-safe.
template <typename... Arguments>
inline long syscall(long number, Arguments... arguments) noexcept {
  return enter_kernel(number, {to_word(arguments)...});
}

}  // namespace profrt::arch

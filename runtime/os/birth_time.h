#pragma once

#include <fcntl.h>

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/os/time.h"

namespace profrt::os {

/// When a file was made. Nothing if the kernel or the file system does not say. Signal-safe.
[[nodiscard]] inline std::optional<std::uint64_t> birth_unix_ns(int descriptor) noexcept {
  // The kernel's struct statx, which only some libcs declare, and which clashes with theirs.
  struct {
    std::uint32_t mask;
    std::array<std::uint8_t, 76> before;
    std::int64_t birth_seconds;
    std::uint32_t birth_ns;
    std::array<std::uint8_t, 164> after;
  } status{};
  static_assert(sizeof status == 256);
  constexpr std::uint32_t birth_time = 0x800;
  os::syscall(SYS_statx, descriptor, "", AT_EMPTY_PATH, birth_time, &status);
  if ((status.mask & birth_time) == 0) return std::nullopt;
  return to_ns({status.birth_seconds, status.birth_ns});
}

}  // namespace profrt::os

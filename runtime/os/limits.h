#pragma once

#include <sys/resource.h>

#include <cstdint>

namespace profrt::os {

/// RLIMIT_AS or RLIMIT_FSIZE. Under a seccomp filter that hides it, it is as it was last seen. Signal-safe.
[[nodiscard]] std::uint64_t limit_of(int resource) noexcept;

}  // namespace profrt::os

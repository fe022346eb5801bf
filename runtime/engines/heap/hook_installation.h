#pragma once

#include <optional>

#include "runtime/engines/heap/hooks_link.h"
#include "runtime/recording/recording.h"

namespace profrt::heap {

/// Those of -lprofrt-heap. Null if the program lacks them.
[[nodiscard]] HooksLink* find_hooks() noexcept;

/// Has them hook the allocators. `name_code` is called for code that they generate.
Coverage install(HooksLink& hooks, bool is_late, void (*name_code)(os::AddressRange) noexcept) noexcept;

/// Reports what they miss, or that there are none.
void report_coverage(recording::Recording& recording, std::optional<Coverage> coverage) noexcept;

}  // namespace profrt::heap

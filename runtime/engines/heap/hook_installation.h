#pragma once

#include "runtime/engines/heap/hooks_link.h"
#include "runtime/recording/recording.h"

namespace profrt::heap {

/// Has the first copy of -lprofrt-heap in the process hook the allocators, and reports what they will not see. Null if
/// there is no copy. `name_code` is as profrt_name_code.
[[nodiscard]] HooksLink* install_hooks(recording::Recording& recording,
                                       void (*name_code)(os::AddressRange) noexcept) noexcept;

}  // namespace profrt::heap

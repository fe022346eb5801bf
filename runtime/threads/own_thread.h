#pragma once

#include "runtime/sandbox/filters.h"

namespace profrt::threads {

/// The first call of a thread that the runtime has started for itself, with signals blocked. It takes none of the
/// host's signals, is not sampled, and gets an empty descriptor table of its own. False if that last fails.
[[nodiscard]] bool begin_own_thread(const char* name, sandbox::FilterSet inherited_filters) noexcept;

}  // namespace profrt::threads

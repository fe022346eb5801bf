#pragma once

#include <optional>

#include "report/model/profile.h"
#include "report/model/warning.h"
#include "report/read/recording/recording.h"

namespace profrt::reading {

/// A warning, if the process held far more memory than its recorded heap can explain.
[[nodiscard]] std::optional<model::Warning> find_unseen_heap(const Recording& recording);

/// Whether the warning says why a heap profile lacks blocks.
[[nodiscard]] bool explains_missing_blocks(const model::Warning& warning);

}  // namespace profrt::reading

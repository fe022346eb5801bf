#pragma once

#include "report/model/profile.h"

namespace profrt::transform {

/// Lean's threads all inherit the program's name. Renames them "main", "task worker" and "dedicated task", by the
/// function that they run. A thread that has a name of its own keeps it.
void name_lean_threads(model::Profile& profile);

}  // namespace profrt::transform

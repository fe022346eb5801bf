#pragma once

#include "report/model/profile.h"

namespace profrt::transform {

/// Names the threads that have only inherited the program's name: "main", "task worker" or "dedicated task" by the
/// function that they run, or else after the role in their process's title.
void name_threads(model::Profile& profile);

}  // namespace profrt::transform

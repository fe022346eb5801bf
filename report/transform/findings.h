#pragma once

// Why the user's code is slow.

#include "report/model/profile.h"

namespace profrt::transform {

/// Counts derived methods and implicit members as a library's code, so that their time goes to the line that calls
/// them.
void disown_derived_code(model::Profile& profile);

/// Sets the findings of a profile of time. Its stacks must still have all their frames. With `marks_evidence`, it also
/// sets each sample's `finding`. It clears their `small_transfer`.
void find_mistakes(model::Profile& profile, bool marks_evidence = false);

}  // namespace profrt::transform

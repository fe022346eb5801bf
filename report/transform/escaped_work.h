#pragma once

#include "report/model/profile.h"

namespace profrt::transform {

/// Warns of a region that shares its work with a thread pool, whose other threads then do that work outside it.
void warn_of_escaped_work(model::Profile& profile, bool are_regions_asked_for);

}  // namespace profrt::transform

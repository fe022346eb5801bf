#pragma once

// Two copies of one recording, taken at different times, share their samples and so their sampling error.

#include <vector>

#include "report/model/profile.h"

namespace profrt::transform {

[[nodiscard]] bool are_copies(const model::Profile& earlier, const model::Profile& later);

/// The samples of the later copy whose blocks were live in the earlier too. Empty for a metric of another kind.
[[nodiscard]] std::vector<model::Sample> live_in_both(const model::Profile& earlier, const model::Profile& later);

}  // namespace profrt::transform

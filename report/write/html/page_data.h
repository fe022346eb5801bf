#pragma once

#include <string>

#include "report/model/profile.h"

namespace profrt::writing {

/// The JSON that the page reads, as report/viewer/data/profile.js describes it. It is private to the page.
[[nodiscard]] std::string page_data(const model::Profile& profile);

}  // namespace profrt::writing

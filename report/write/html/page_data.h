#pragma once

// The JSON that the page reads, as report/viewer/data/profile.js describes it. It is private to the page.

#include <span>
#include <string>

#include "report/model/profile.h"
#include "report/write/writers.h"

namespace profrt::writing {

/// Which profile has each metric. The page reads a profile only when it is first shown.
[[nodiscard]] std::string page_contents(std::span<const model::Profile> profiles, const PageCommand& command);

[[nodiscard]] std::string page_data(const model::Profile& profile, bool has_source);

}  // namespace profrt::writing

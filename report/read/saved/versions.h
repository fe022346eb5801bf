#pragma once

// The content of a saved profile, in each version of its format. Both make its text printable, and leave its indices
// for the caller to check. They throw DamagedProfile or protozero::exception.

#include <exception>
#include <string_view>

#include "report/model/profile.h"

namespace profrt::reading {

struct DamagedProfile : std::exception {};

inline void require(bool condition) {
  if (!condition) throw DamagedProfile();
}

[[nodiscard]] model::Profile decode_version_1(std::string_view bytes);
[[nodiscard]] model::Profile decode_version_2(std::string_view bytes);

/// Version 1 names one metric, which stands for all of its mode. Call this once the indices are checked.
void add_implied_sample_types(model::Profile& profile);

}  // namespace profrt::reading

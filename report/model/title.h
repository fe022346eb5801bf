#pragma once

#include <string>
#include <string_view>

namespace profrt::model {

/// A server tells its processes apart by overwriting their command lines, as in "nginx: worker process". This is the
/// part that is safe to share, ": worker process": only words that are known to name a role. Empty if there is none.
[[nodiscard]] std::string role_in_title(std::string_view command);

}  // namespace profrt::model

#pragma once

#include <string>
#include <string_view>

#include "symbolize/language.h"

namespace profrt::symbolize {

/// A sentence that tells how to get source lines for a module, in the terms of whoever built it. Empty if the user
/// can do nothing.
[[nodiscard]] std::string_view how_to_get_lines(const std::string& module_path, Language language);

}  // namespace profrt::symbolize

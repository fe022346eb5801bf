#pragma once

#include <filesystem>
#include <string_view>

#include "report/read/inputs.h"

namespace profrt::cli {

/// Where --open puts a page when no -o is given: beside the profile, since a sandboxed browser may not see /tmp.
[[nodiscard]] std::filesystem::path place_for_page(const reading::Inputs& inputs, std::string_view extension);

/// Shows `file` with $BROWSER, or else xdg-open. False if that cannot be started or fails at once.
[[nodiscard]] bool open_in_browser(const std::filesystem::path& file);

}  // namespace profrt::cli

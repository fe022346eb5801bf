#pragma once

#include <string>

#include "integrations/manual/help.h"

namespace profrt::manual {

/// `closing` is roff for the sections that end every page.
[[nodiscard]] std::string man_page(const Help& help, const std::string& version, const std::string& closing);

[[nodiscard]] std::string bash_completion(const Help& help);
[[nodiscard]] std::string zsh_completion(const Help& help);
[[nodiscard]] std::string fish_completion(const Help& help);

}  // namespace profrt::manual

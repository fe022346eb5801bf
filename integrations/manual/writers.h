#pragma once

#include <string>

#include "integrations/manual/command_spec.h"

namespace profrt::manual {

/// `closing` is roff for the sections that end every page.
[[nodiscard]] std::string man_page(const CommandSpec& command, const std::string& version, const std::string& closing);

[[nodiscard]] std::string bash_completion(const CommandSpec& command);
[[nodiscard]] std::string zsh_completion(const CommandSpec& command);
[[nodiscard]] std::string fish_completion(const CommandSpec& command);

}  // namespace profrt::manual

#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "integrations/command/lake_recipe.h"
#include "integrations/launch/process.h"

namespace profrt::command {

struct Rebuild {
  std::string name;  ///< Of the folder for its files, beside Lake's `bin`.
  launch::Words compile_flags;
  launch::Words link_flags;
  std::filesystem::path runtime;  ///< The archive that the flags link, which an upgrade changes.
  launch::Variables variables;    ///< Lake's environment.
};

/// Lake takes C flags from the lakefile alone. So this repeats the commands by which it built an executable, with more
/// flags and into another folder: no module is elaborated again, and Lake's own outputs stay as they are. Only what
/// changed since the last time is redone. Returns the new executable, or nothing if that did not work.
[[nodiscard]] std::optional<std::filesystem::path> rebuild(const Recipe& recipe, const Rebuild& how);

}  // namespace profrt::command

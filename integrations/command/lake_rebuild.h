#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "integrations/launch/process.h"

namespace profrt::command {

struct Rebuild {
  std::string name;  ///< Of the folder for its files, beside Lake's `bin`.
  launch::Words compile_flags;
  launch::Words link_flags;
  launch::Variables variables;  ///< Lake's environment.
};

/// Lake takes C flags from the lakefile alone. So this repeats the commands by which it built `executable`, with more
/// flags and into another folder: no module is elaborated again, and Lake's own outputs stay as they are. Only what
/// changed since the last time is redone. Returns the new executable, or nothing if that did not work.
[[nodiscard]] std::optional<std::filesystem::path> rebuild(const std::filesystem::path& executable, const Rebuild& how);

}  // namespace profrt::command

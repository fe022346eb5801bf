#pragma once

#include <filesystem>
#include <string>

namespace profrt::command {

/// Whether running the file changes the process's privileges, so that the loader ignores LD_PRELOAD.
[[nodiscard]] bool gains_privileges(const std::filesystem::path& program);

/// The likeliest reason, with its remedy, why a preloaded command left no profile.
[[nodiscard]] std::string why_no_profile(const std::string& command);

/// The target whose runtime `command` can load, if that is a dynamic program with another C library than this
/// machine's own. Otherwise this machine's.
[[nodiscard]] std::string target_to_preload(const std::string& command);

}  // namespace profrt::command

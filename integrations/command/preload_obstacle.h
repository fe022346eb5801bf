#pragma once

#include <filesystem>
#include <string>

namespace profrt::command {

/// Whether running the file changes the process's privileges, so that the loader ignores LD_PRELOAD.
[[nodiscard]] bool gains_privileges(const std::filesystem::path& program);

/// The likeliest reason, with its remedy, why a preloaded command left no profile.
[[nodiscard]] std::string why_no_profile(const std::string& command);

}  // namespace profrt::command

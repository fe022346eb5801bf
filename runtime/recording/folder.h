#pragma once

// The folder for profiles. All of it is signal-safe.

#include <cstdint>
#include <string_view>

#include "runtime/base/text.h"

namespace profrt::recording {

/// Makes what is missing of it. Stops, and returns false, at another user's link that is the folder itself or lies
/// where anyone could plant it.
[[nodiscard]] bool make_folders(std::string_view folder) noexcept;

/// Appends the name of the subfolder for a user who cannot write to the folder itself.
void append_user_folder(base::Path& folder, std::uint32_t uid) noexcept;
/// Makes that subfolder and gives it away, while the process is still root.
void make_user_folder(std::string_view folder, std::uint32_t uid) noexcept;

}  // namespace profrt::recording

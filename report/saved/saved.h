#pragma once

// A profile with its names inside, which needs no binary to open. docs/report.md gives the layout.

#include <filesystem>
#include <iosfwd>
#include <string_view>

#include "report/model/profile.h"

namespace profrt::saved {

inline constexpr std::string_view extension = ".profrtz";

/// Whether the file starts as a saved profile does, whatever its name.
[[nodiscard]] bool is_saved(const std::filesystem::path& file);

void write(const model::Profile& profile, std::ostream& out);

/// Checks all that it reads. Throws model::Failure for a damaged or newer file.
[[nodiscard]] model::Profile read(const std::filesystem::path& file);

}  // namespace profrt::saved

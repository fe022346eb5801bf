#pragma once

// A profile with its names inside, which needs no binary to open. docs/report.md gives the layout.

#include <filesystem>

#include "report/model/profile.h"

namespace profrt::reading {

/// Whether the file starts as a saved profile does, whatever its name.
[[nodiscard]] bool is_saved(const std::filesystem::path& file);

/// Checks all that it reads. Throws model::Failure for a damaged or newer file.
[[nodiscard]] model::Profile read_saved(const std::filesystem::path& file);

}  // namespace profrt::reading

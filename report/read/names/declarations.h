#pragma once

#include <span>
#include <string>

#include "symbolize/symbolizer.h"

namespace profrt::reading {

/// Whether `lines`, the text of the file in which `frame`'s function is declared, has that function somewhere else.
/// That shows an edit which dates hide, as when the binary was copied or linked afterwards. It says no when in doubt.
[[nodiscard]] bool has_moved(const symbolize::SourceFrame& frame, std::span<const std::string> lines);

}  // namespace profrt::reading

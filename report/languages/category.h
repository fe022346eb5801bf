#pragma once

#include <string_view>

#include "report/model/profile.h"
#include "symbolize/symbolizer.h"

namespace profrt::languages {

/// Whose code a frame is, judged by where its source and its module are installed, and failing that by its name.
[[nodiscard]] model::FrameCategory category_of(const symbolize::SourceFrame& frame,
                                               const symbolize::ModuleIdentity& module);

}  // namespace profrt::languages

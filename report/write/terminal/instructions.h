#pragma once

#include <vector>

#include "report/model/source_text.h"
#include "report/write/terminal/page.h"
#include "symbolize/symbolizer.h"

namespace profrt::writing {

/// The instructions of the `chosen` functions wherever they were sampled, inlined or not. Frames need their locations.
void write_instructions(const model::Profile& profile, const std::vector<bool>& chosen,
                        const symbolize::Options& symbols, model::SourceText& text, Page& page);

}  // namespace profrt::writing

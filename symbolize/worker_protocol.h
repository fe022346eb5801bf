#pragma once

#include <string>
#include <string_view>

#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

/// For the way out of an IsolatedWorker. Both ends are the same program, so the layout is free to change.
[[nodiscard]] std::string encode(Symbolication result);
[[nodiscard]] Symbolication decode(std::string_view bytes);

}  // namespace profrt::symbolize

#pragma once

#include <array>
#include <string_view>

namespace profrt::format {

/// As --metric takes them, in the order of the numbers that saved profiles hold.
inline constexpr auto metric_names = std::to_array<std::string_view>(
    {"cpu", "wall", "alloc-bytes", "alloc-count", "live-bytes", "peak-bytes", "growth-bytes"});

}  // namespace profrt::format

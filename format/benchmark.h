#pragma once

#include <string_view>

namespace profrt::format {

/// A region whose name starts so holds a benchmark's measured iterations. The rest is the benchmark's name.
/// Not `inline`: see lean_interpreter_file.
constexpr std::string_view benchmark_region_prefix = "bench:";

}  // namespace profrt::format

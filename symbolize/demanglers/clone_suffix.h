#pragma once

#include <string_view>

namespace profrt::symbolize {

/// Removes what compilers append to a function's copies and split-off parts: `.cold`, `.isra.0`, `.llvm.123`.
[[nodiscard]] std::string_view without_clone_suffixes(std::string_view symbol);

}  // namespace profrt::symbolize

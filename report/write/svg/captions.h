#pragma once

// Text for a picture, which cannot scroll or wrap by itself.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profrt::writing {

/// A function's name in at most `columns`. Its end says most, so outer scopes go first: `a::b::c`, `b::c`, `c`.
[[nodiscard]] std::string fit_name(std::string_view name, std::size_t columns);

/// Breaks lines between words. A word that is longer than a line loses its middle.
[[nodiscard]] std::vector<std::string> wrap(std::span<const std::string> lines, std::size_t columns);

}  // namespace profrt::writing

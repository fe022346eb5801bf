#pragma once

// Shortening the argument lists in demangled C++ and Rust names.

#include <cstddef>
#include <string>
#include <string_view>

namespace profrt::symbolize {

/// Generic arguments up to this length tell instances apart; longer ones bury the function's name.
inline constexpr std::size_t longest_kept_arguments = 24;

/// The position of the bracket that closes the `<` or `(` at `open`, or npos.
[[nodiscard]] std::size_t closing_bracket(std::string_view text, std::size_t open);

/// `<arguments>` if they are short, else `<...>`.
[[nodiscard]] std::string bracketed_if_short(std::string_view arguments);

}  // namespace profrt::symbolize

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace profrt::text {

/// Valid UTF-8 that a terminal, an XML parser and a reader of lines all take as plain text. Invalid bytes, control
/// characters, line separators and marks that reorder text are written as `\xNN`. Applying it again changes nothing.
[[nodiscard]] std::string printable(std::string_view bytes);

/// The terminal columns that printable text takes.
[[nodiscard]] std::size_t width(std::string_view text);

/// Printable text in at most `columns`, with its middle left out if need be: both ends of a name matter.
[[nodiscard]] std::string fit(std::string_view text, std::size_t columns);

/// The same, with its end left out.
[[nodiscard]] std::string fit_start(std::string_view text, std::size_t columns);

/// What follows the last slash.
[[nodiscard]] std::string_view base_name(std::string_view path);

}  // namespace profrt::text

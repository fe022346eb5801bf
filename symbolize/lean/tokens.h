#pragma once

// Lean's source text as words. Its grammar can be extended at will, so nothing here parses it.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "symbolize/line_range.h"

namespace profrt::symbolize {

struct LeanToken {
  /// A name with its dots, a number, or a sign. Any string is `"`, and a bracket that indexes is `[]`. Each hole of an
  /// interpolated string is `{}`, before the tokens in it.
  std::string_view text;
  std::uint32_t line = 0;
  std::uint32_t indentation = 0;  ///< Of its line.
  bool starts_line = false;

  /// A name, a keyword or a number.
  [[nodiscard]] bool is_word() const;
  /// 1 for a bracket that opens, and -1 for one that closes.
  [[nodiscard]] int nesting() const;
  /// `set!` of `table.set!`.
  [[nodiscard]] std::string_view last_component() const;
};

using LeanTokens = std::span<const LeanToken>;

/// Without comments. The tokens point into `source`.
[[nodiscard]] std::vector<LeanToken> tokenize_lean(std::string_view source);

/// The lines of what starts with `tokens[start]`: those indented under its line, and those that close its brackets.
[[nodiscard]] LineRange extent_of(LeanTokens tokens, std::size_t start);

/// What follows the signature of the declaration whose name is on `line`, up to its `where` helpers.
[[nodiscard]] LeanTokens body_of(LeanTokens tokens, std::uint32_t line);

}  // namespace profrt::symbolize

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "symbolize/language.h"

namespace profrt::symbolize {

/// Neither name has a hash or a compiler's clone suffix (`.cold`, `.isra.0`, `.llvm.N`).
struct Demangled {
  std::string name;       ///< Short, for people.
  std::string full_name;  ///< Whole, as the language itself would print it.
  Language language = Language::c_or_unknown;
};

/// Lean's symbols are ordinary C names, so what `l_foo` means depends on where it was found.
enum class LanguageHint : std::uint8_t { unknown, lean, not_lean };

/// Longer symbols are left as they are.
inline constexpr std::size_t longest_symbol = 16384;

/// A symbol that is in no known scheme is its own name.
[[nodiscard]] Demangled demangle(std::string_view symbol, LanguageHint hint = LanguageHint::unknown);

enum class NameStyle : std::uint8_t { shortened, exact };

/// Replaces each mangled symbol in `text` and keeps every other byte. No symbol spans lines.
[[nodiscard]] std::string demangle_text(std::string_view text, NameStyle style);

}  // namespace profrt::symbolize

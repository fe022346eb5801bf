#pragma once

// Lean's hierarchical names, and their spelling as C symbols.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profrt::symbolize {

struct LeanComponent {
  std::string text;
  bool numeric = false;
};

using LeanName = std::vector<LeanComponent>;
using LeanNameView = std::span<const LeanComponent>;

/// Reads a name that has no prefix.
[[nodiscard]] std::optional<LeanName> parse_lean_name(std::string_view mangled);

/// Reads `l_NAME` or `lp_PACKAGE_NAME`.
[[nodiscard]] std::optional<LeanName> parse_lean_symbol(std::string_view symbol);

/// For the symbol of a module's initializer, the module's name, after its package if it has one.
[[nodiscard]] std::optional<LeanName> parse_lean_initializer(std::string_view symbol);

/// As Lean's `Name.toString`.
[[nodiscard]] std::string to_string(LeanNameView name);

/// For `f._at_.g._at_.site.spec_0.spec_1`, the loop or function `f` of `g` made anew in the code of `site`: `f`, `g`
/// and `site.spec_0.spec_1`. Any other name stands alone.
[[nodiscard]] std::vector<LeanNameView> specialization_chain(LeanNameView name);

}  // namespace profrt::symbolize

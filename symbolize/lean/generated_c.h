#pragma once

// The C that Lean's compiler writes: one statement on each line, with at most one call.

#include <cstdint>
#include <string_view>
#include <vector>

namespace profrt::symbolize {

struct CStatement {
  std::uint32_t line = 0;
  std::string_view target;                  ///< The variable that it sets, if any.
  std::string_view callee;                  ///< For a closure, its function.
  std::vector<std::string_view> arguments;  ///< Those that are variables.
  std::string_view number;                  ///< If it only makes a literal, its digits.
  bool makes_closure = false;
  bool follows_branch = false;  ///< It may run without the statement before it.
};

struct CFunction {
  std::string_view symbol;
  std::uint32_t line = 0;
  std::vector<CStatement> statements;
};

/// The result points into `text`.
[[nodiscard]] std::vector<CFunction> parse_generated_c(std::string_view text);

/// Those that it declares, and another module defines.
[[nodiscard]] std::vector<std::string_view> imported_functions(std::string_view text);

/// The name that a variable has in the source: `hist` of `v_hist_15_`. Empty for one of the compiler's own.
[[nodiscard]] std::string_view source_name_of(std::string_view variable);

}  // namespace profrt::symbolize

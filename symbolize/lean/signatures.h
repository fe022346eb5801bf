#pragma once

#include <string>
#include <vector>

#include "symbolize/lean/generated_c.h"
#include "symbolize/lean/spellings.h"

namespace profrt::symbolize {

/// What a statement of the generated C shows of its source.
struct Signature {
  Spelling spelling;
  std::string number = {};    ///< A literal among its arguments.
  std::string variable = {};  ///< The one that it sets.

  friend auto operator<=>(const Signature&, const Signature&) = default;
};

/// From the one that says most to the one that says least.
using Signatures = std::vector<Signature>;

/// For each of a function's statements.
[[nodiscard]] std::vector<Signatures> signatures_of(const CFunction& function);

[[nodiscard]] bool is_lambda(LeanNameView name);

}  // namespace profrt::symbolize

#pragma once

// How the source can have written what the generated C calls.

#include <string>
#include <string_view>
#include <vector>

#include "symbolize/demanglers/lean_name.h"
#include "symbolize/lean/tokens.h"

namespace profrt::symbolize {

/// Words as `word_of` gives them. Empty if the source does not show it, as for a reference count.
using Spelling = std::vector<std::string>;

/// The last component of a name, without the endings that tell its variants apart: `map` of `rows.mapM`. A number is in
/// decimal.
[[nodiscard]] std::string word_of(const LeanToken& token);

/// For a function of Lean's runtime, such as `lean_nat_mul`.
[[nodiscard]] Spelling spelling_of_primitive(std::string_view symbol);

/// For a function that was written in Lean, or a part of one.
[[nodiscard]] Spelling spelling_of_function(LeanNameView name);

[[nodiscard]] bool is_loop_keyword(std::string_view word);

}  // namespace profrt::symbolize

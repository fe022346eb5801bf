#pragma once

// Lean's compiler keeps no positions. But most statements of the C that it writes call something that the source
// spells out, so the two can be matched by their words:
//
//   v_hist_15_ = lean_array_set(v_hist_4_, v___x_14_, v_i_2_);        let hist := hist.set! (i % hist.size) i
//
// A statement has the lines that hold its word, its literal and the variable that it sets. Inlined code has words that
// the source does not show. So a match counts only if the C has no more such statements than the source has words.

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "symbolize/demanglers/lean_name.h"
#include "symbolize/lean/generated_c.h"
#include "symbolize/lean/tokens.h"

namespace profrt::symbolize {

/// One of the C functions that a definition became.
struct CompiledPart {
  enum class Kind : std::uint8_t {
    definition,
    lambda,
    loop,     ///< A library's function, made anew around the user's code: a `for` loop, or `map` with a lambda.
    library,  ///< The same with none of the user's code.
  };

  Kind kind = Kind::definition;
  std::string keyword = {};                           ///< For a loop, the word that the source has for it.
  std::uint32_t line = 0;                             ///< Of that word or of the `fun`; 0 unless it is certain.
  LineRange lines = {};                               ///< All that its code can come from.
  std::map<std::uint32_t, LineRange> by_c_line = {};  ///< Where more than that is known.
};

/// A C function with its Lean name.
struct NamedFunction {
  const CFunction* code = nullptr;
  LeanName name;
  /// The library's functions that it is a copy of, innermost first. None for the definition and its lambdas.
  std::vector<LeanName> copied;
};

/// `inlined` has the last components of those of the user's definitions that leave no call. The result is by symbol.
[[nodiscard]] std::map<std::string_view, CompiledPart> map_definition(LeanTokens body,
                                                                      std::span<const NamedFunction> functions,
                                                                      const std::set<std::string>& inlined);

}  // namespace profrt::symbolize

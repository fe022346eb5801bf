#pragma once

// What the user's own cargo says about itself.

#include <string>

#include "integrations/cargo/grammar.h"
#include "integrations/launch/words.h"

namespace profrt::cargo {

/// The cargo that called this program, or else the one on PATH.
[[nodiscard]] std::string cargo_program();

/// Throws Failure if cargo cannot be asked.
[[nodiscard]] Grammar grammar_of(const std::string& subcommand);

/// The rustc wrapper that cargo would use with these `--config` and `-Z` options: an absolute path, a name to find on
/// PATH, or empty for none.
[[nodiscard]] std::string configured_wrapper(const launch::Words& options);

}  // namespace profrt::cargo

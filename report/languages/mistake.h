#pragma once

// The mistakes that make a language's programs slow, as data. docs/findings.md shows each with its fix.
//
// Patterns are in RE2's syntax, and are tried on a sample's *tail*: the frames beneath the last of the user's own code,
// outermost first. A newline comes before each real frame's name, and a tab before each inlined one's. So `$` is the
// code that was running. After a sample that landed on an atomic instruction comes one more frame, `[atomic]`.
// A long tail loses repeated frames, so no pattern may count them.

#include <cstdint>
#include <span>
#include <string_view>

namespace profrt::languages {

/// Which function a finding names.
enum class Blame : std::uint8_t {
  caller,   ///< Each function under which the evidence lies.
  callee,   ///< Of those that such tails call, the one with the most time in `cost_in_callee`.
  program,  ///< The one with the most evidence, for all of the user's code.
};

struct Mistake {
  std::string_view kind;
  std::string_view pattern;
  std::string_view unless = {};
  /// At least a quarter of the matching samples must match this too.
  std::string_view confirmation = {};
  /// Or they must have caught a read or a write of a few bytes.
  bool needs_small_transfers = false;
  /// There is no finding if the samples that match this take over an eighth as much time as the mistake's.
  std::string_view excuse = {};
  /// The percentage of the profile up to which sound code can spend as much there.
  int least_percent = 10;
  Blame blame = Blame::caller;
  std::string_view cost_in_callee = {};
  bool leaves_garbage = false;     ///< What its function spends on freeing is part of its cost.
  bool is_made_elsewhere = false;  ///< The line that pays for it is not the one to change.
  bool is_compilers = false;  ///< It is no choice of the user's, so beside one on the same line it is only mentioned.

  std::string_view cause;  ///< It follows the function's name.
  std::string_view remedy;

  [[nodiscard]] constexpr bool needs_confirmation() const { return !confirmation.empty() || needs_small_transfers; }
};

/// A sample counts for the first that it matches.
[[nodiscard]] std::span<const Mistake> cpp_mistakes();
[[nodiscard]] std::span<const Mistake> rust_mistakes();
[[nodiscard]] std::span<const Mistake> lean_mistakes();

}  // namespace profrt::languages

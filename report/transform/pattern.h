#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/model/profile.h"

namespace re2 {
class RE2;
}

namespace profrt::transform {

/// A regular expression that a user typed. It may match anywhere in a name.
class Pattern {
 public:
  /// Throws std::invalid_argument, saying what is wrong with it.
  explicit Pattern(const std::string& text);

  [[nodiscard]] const std::string& text() const;

  /// A name also matches its own spelling, so that one can be pasted from a report unescaped.
  [[nodiscard]] bool matches(const std::string& name) const;

  /// For each function, whether it matches. Whole names count only if no short name matches: they mention the types
  /// of parameters and other functions' closures.
  [[nodiscard]] std::vector<bool> match_functions(const model::Profile& profile) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

/// "OPTION 'WANTED' matches no NOUN.", and the `names` that are nearest to it. Earlier names are preferred.
[[nodiscard]] std::string no_match(std::string_view option, std::string_view wanted, std::string_view noun,
                                   std::span<const std::string> names);

/// The same for a profile's functions, preferring the hottest.
[[nodiscard]] std::string no_function_matches(std::string_view option, const Pattern& pattern,
                                              const model::Profile& profile);

}  // namespace profrt::transform

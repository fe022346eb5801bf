#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "symbolize/lean/spellings.h"
#include "symbolize/lean/tokens.h"

namespace profrt::symbolize {

using Lines = std::set<std::uint32_t>;

[[nodiscard]] inline LineRange hull_of(const Lines& lines) {
  return lines.empty() ? LineRange() : LineRange{*lines.begin(), *lines.rbegin()};
}

/// What a statement of the generated C shows of its source.
struct Signature {
  Spelling spelling;
  std::string number = {};    ///< A literal among its arguments.
  std::string variable = {};  ///< The one that it sets.

  friend auto operator<=>(const Signature&, const Signature&) = default;
};

/// A word of the source that governs some lines: a loop, a lambda or a call.
struct Construct {
  std::size_t token = 0;
  LineRange extent;
};

/// An index of the body of one definition.
class SourceWords {
 public:
  SourceWords(LeanTokens body, const std::set<std::string>& inlined);

  [[nodiscard]] const Lines& lines() const { return lines_; }
  /// Those that call an inlined definition.
  [[nodiscard]] const Lines& inlining_lines() const { return inlining_lines_; }
  [[nodiscard]] bool has(const std::string& word) const { return tokens_by_word_.contains(word); }

  /// The line of each word that could have become such a statement.
  [[nodiscard]] std::multiset<std::uint32_t> matches(const Signature& signature) const;

  [[nodiscard]] std::vector<Construct> constructs(const Spelling& spelling) const;
  [[nodiscard]] std::string_view keyword_of(const Construct& construct) const {
    return body_[construct.token].last_component();
  }
  [[nodiscard]] bool holds_lambda(const Construct& construct) const;

 private:
  [[nodiscard]] std::vector<std::size_t> tokens_of(const Spelling& spelling) const;

  LeanTokens body_;
  Lines lines_;
  Lines inlining_lines_;
  std::map<std::string, std::vector<std::size_t>> tokens_by_word_;
  std::set<std::pair<std::string, std::uint32_t>> words_on_lines_;
  std::set<std::pair<std::string_view, std::uint32_t>> bindings_;  ///< Each variable with each line of its values.
};

inline const Spelling lambda_spelling{"fun", "λ", "·"};

}  // namespace profrt::symbolize

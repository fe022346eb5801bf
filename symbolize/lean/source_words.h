#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "symbolize/lean/signatures.h"
#include "symbolize/lean/tokens.h"

namespace profrt::symbolize {

using Lines = std::set<std::uint32_t>;

[[nodiscard]] inline LineRange hull_of(const Lines& lines) {
  return lines.empty() ? LineRange() : LineRange{*lines.begin(), *lines.rbegin()};
}

/// A word of the source that governs some lines: a loop, a lambda or a call.
struct Construct {
  std::size_t token = 0;
  LineRange extent;

  [[nodiscard]] bool holds(const Construct& inner) const {
    return inner.token >= token && extent.contains(inner.extent.first);
  }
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
  /// All that can be compiled together with the user's code: the loops, and the calls that are given a lambda.
  [[nodiscard]] const std::vector<Construct>& constructs_with_code() const { return with_code_; }
  [[nodiscard]] bool holds_code(const Construct& construct) const;

  /// The lines whose code is compiled with a construct's: its own, but for the bodies of inner loops, and those of the
  /// local functions that it calls.
  [[nodiscard]] Lines lines_of(const Construct& construct) const;

  [[nodiscard]] std::string_view keyword_of(const Construct& construct) const {
    return body_[construct.token].last_component();
  }

 private:
  [[nodiscard]] std::vector<std::size_t> tokens_of(const Spelling& spelling) const;
  void add_lambda(std::size_t token);

  LeanTokens body_;
  std::vector<Construct> loops_;
  std::vector<Construct> with_code_;
  std::vector<Construct> local_functions_;  ///< Each at its name.
  Lines lines_;
  Lines inlining_lines_;
  std::map<std::string, std::vector<std::size_t>> tokens_by_word_;
  std::set<std::pair<std::string, std::uint32_t>> words_on_lines_;
  std::set<std::pair<std::string_view, std::uint32_t>> bindings_;  ///< Each variable with each line of its values.
};

inline const Spelling lambda_spelling{"fun", "λ", "·"};

}  // namespace profrt::symbolize

#include "symbolize/lean/source_words.h"

#include <algorithm>

namespace profrt::symbolize {

SourceWords::SourceWords(LeanTokens body, const std::set<std::string>& inlined) : body_(body) {
  for (std::size_t i = 0; i < body.size(); ++i) {
    const LeanToken& token = body[i];
    const std::string word = word_of(token);
    lines_.insert(token.line);
    tokens_by_word_[word].push_back(i);
    words_on_lines_.emplace(word, token.line);
    if (inlined.contains(std::string(token.last_component()))) inlining_lines_.insert(token.line);
    if (token.text != ":=" && token.text != "←" && token.text != "<-") continue;
    // The variable is one of the words before, since a type or a pattern may stand there too.
    const LineRange value = extent_of(body, i);
    for (std::size_t name = i; name-- > 0 && body[name].line == token.line && body[name].text != ":=";) {
      for (std::uint32_t line = value.first; line <= value.last; ++line) bindings_.emplace(body[name].text, line);
    }
  }
}

std::vector<std::size_t> SourceWords::tokens_of(const Spelling& spelling) const {
  std::set<std::size_t> tokens;
  for (const std::string& word : spelling) {
    if (const auto found = tokens_by_word_.find(word); found != tokens_by_word_.end())
      tokens.insert(found->second.begin(), found->second.end());
  }
  return {tokens.begin(), tokens.end()};
}

std::multiset<std::uint32_t> SourceWords::matches(const Signature& signature) const {
  std::multiset<std::uint32_t> lines;
  for (const std::size_t token : tokens_of(signature.spelling)) {
    const std::uint32_t line = body_[token].line;
    if ((signature.number.empty() || words_on_lines_.contains({signature.number, line})) &&
        (signature.variable.empty() || bindings_.contains({signature.variable, line})))
      lines.insert(line);
  }
  return lines;
}

std::vector<Construct> SourceWords::constructs(const Spelling& spelling) const {
  std::vector<Construct> all;
  for (const std::size_t token : tokens_of(spelling)) all.push_back({token, extent_of(body_, token)});
  return all;
}

bool SourceWords::holds_lambda(const Construct& construct) const {
  const auto is_inside = [&](std::size_t token) {
    return token > construct.token && construct.extent.contains(body_[token].line);
  };
  return std::ranges::any_of(tokens_of(lambda_spelling), is_inside);
}

}  // namespace profrt::symbolize

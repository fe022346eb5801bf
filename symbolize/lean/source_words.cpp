#include "symbolize/lean/source_words.h"

#include <algorithm>
#include <ranges>

namespace profrt::symbolize {
namespace {

bool can_be_argument(const LeanToken& token) {
  constexpr std::string_view keywords[] = {"do",  "else",   "if",   "in",     "let",   "match",
                                           "mut", "return", "then", "unless", "while", "with"};
  return token.is_word() && std::ranges::count(keywords, token.text) == 0;
}

}  // namespace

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
    for (std::size_t name = i; name-- > 0;) {
      if (body[name].line != token.line || body[name].text == ":=") break;
      for (std::uint32_t line = value.first; line <= value.last; ++line) bindings_.emplace(body[name].text, line);
    }
  }
  with_code_ = loops_ = constructs({"for", "while", "repeat"});
  for (const std::size_t token : tokens_of(lambda_spelling)) add_lambda(token);
  for (const std::size_t let : tokens_of({"let", "have"})) {
    // It has parameters, or a lambda for its value.
    const auto rest = body.subspan(let + 1);
    const auto value = std::ranges::find(rest, ":=", &LeanToken::text);
    if (rest.size() < 3 || rest.end() - value < 2 || !can_be_argument(rest[0]) || value->line != rest[0].line) continue;
    if (rest[1].is_word() || rest[1].text == "(" || value[1].text == "fun" || value[1].text == "λ")
      local_functions_.push_back({let + 1, extent_of(body, let)});
  }
}

/// Finds the function that it is an argument of, by walking back over the other arguments.
void SourceWords::add_lambda(std::size_t token) {
  std::size_t start = token;
  // A dot's lambda starts at the bracket around it.
  for (int depth = 0; body_[token].text == "·" && start > 0 && depth <= 0;) depth += body_[--start].nesting();
  if (start == token && start > 0 && (body_[start - 1].text == "(" || body_[start - 1].text == "<|")) --start;
  std::size_t head = start;
  int depth = 0;
  for (std::size_t at = start; at-- > 0;) {
    depth += body_[at].nesting();
    if (depth > 0 || (depth == 0 && body_[at].nesting() == 0 && !can_be_argument(body_[at]))) break;
    if (depth == 0 && body_[at].is_word()) head = at;
    if (head != start && depth == 0 && body_[at].starts_line) break;
  }
  if (head != start && std::ranges::count(with_code_, head, &Construct::token) == 0)
    with_code_.push_back({head, extent_of(body_, head)});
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

bool SourceWords::holds_code(const Construct& construct) const {
  return std::ranges::count(with_code_, construct.token, &Construct::token) > 0;
}

Lines SourceWords::lines_of(const Construct& construct) const {
  Lines lines(lines_.lower_bound(construct.extent.first), lines_.upper_bound(construct.extent.last));
  for (const Construct& loop : loops_) {
    if (loop.token != construct.token && construct.holds(loop))
      lines.erase(lines.upper_bound(loop.extent.first), lines.upper_bound(loop.extent.last));
  }
  // A later one may call an earlier.
  for (const Construct& local : local_functions_ | std::views::reverse) {
    const auto is_called = [&](std::uint32_t line) {
      return !local.extent.contains(line) && words_on_lines_.contains({word_of(body_[local.token]), line});
    };
    if (std::ranges::any_of(lines, is_called))
      lines.insert(lines_.lower_bound(local.extent.first), lines_.upper_bound(local.extent.last));
  }
  return lines;
}

}  // namespace profrt::symbolize

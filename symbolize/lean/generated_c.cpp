#include "symbolize/lean/generated_c.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace profrt::symbolize {
namespace {

bool is_in_word(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; }

struct Word {
  std::string_view text;
  std::string_view rest;  ///< Of its line.
};

std::vector<Word> words_of(std::string_view line) {
  std::vector<Word> words;
  while (true) {
    line.remove_prefix(std::ranges::find_if(line, is_in_word) - line.begin());
    if (line.empty()) return words;
    const std::size_t size = std::ranges::find_if_not(line, is_in_word) - line.begin();
    words.push_back({line.substr(0, size), line.substr(size)});
    line.remove_prefix(size);
  }
}

bool is_variable(std::string_view word) { return word.starts_with("v_") || word.starts_with("x_"); }
bool is_call(const Word& word) { return word.rest.starts_with('('); }

CStatement statement_of(const std::vector<Word>& words) {
  CStatement statement;
  for (const Word& word : words) {
    if (&word == words.data() && word.rest.starts_with(" = ")) {
      statement.target = word.text;
    } else if (is_variable(word.text)) {
      statement.arguments.push_back(word.text);
    } else if (statement.callee.empty() && is_call(word)) {
      statement.callee = word.text;
    } else if (statement.callee == "lean_alloc_closure" && word.text != "void") {
      statement.callee = word.text;
      statement.makes_closure = true;
    } else if (statement.callee.empty() || statement.callee.ends_with("_to_nat")) {
      statement.number = word.text.substr(0, word.text.find_first_not_of("0123456789"));
    }
  }
  if (!statement.arguments.empty()) statement.number = {};
  return statement;
}

}  // namespace

std::vector<CFunction> parse_generated_c(std::string_view text) {
  std::vector<CFunction> functions;
  bool has_branched = false;
  std::ptrdiff_t depth = 0;
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with("extern \"C\"") || line.starts_with("//")) continue;
    if (line.ends_with('{') && depth++ == 0) {
      const std::vector<Word> words = words_of(line);
      const auto name = std::ranges::find_if(words, is_call);
      functions.push_back({name != words.end() ? name->text : "", number, {}});
    } else if (line.starts_with('}')) {
      depth = std::max<std::ptrdiff_t>(depth - 1, 0);
      has_branched = true;
    } else if (depth > 0 && line.ends_with(';')) {
      CStatement statement = statement_of(words_of(line));
      if (statement.target.empty() && statement.callee.empty()) continue;
      statement.line = number;
      statement.follows_branch = std::exchange(has_branched, false);
      functions.back().statements.push_back(std::move(statement));
    } else if (line != "{") {
      has_branched = true;
    }
  }
  return functions;
}

std::vector<std::string_view> imported_functions(std::string_view text) {
  std::vector<std::string_view> symbols;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('{') && !line.starts_with("extern \"C\"")) break;
    if (!line.ends_with(");") || line.starts_with("LEAN_EXPORT") || line.starts_with("static")) continue;
    const std::vector<Word> words = words_of(line);
    if (const auto name = std::ranges::find_if(words, is_call); name != words.end()) symbols.push_back(name->text);
  }
  return symbols;
}

std::string_view source_name_of(std::string_view variable) {
  if (!variable.starts_with("v_") || variable.starts_with("v__") || !variable.ends_with('_')) return {};
  variable = variable.substr(2, variable.size() - 3);
  return variable.substr(0, variable.rfind('_'));
}

}  // namespace profrt::symbolize

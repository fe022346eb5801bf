#include "symbolize/lean/tokens.h"

#include <algorithm>
#include <cctype>

namespace profrt::symbolize {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

/// The size of the letter or digit that `text` starts with, or 0. Beyond ASCII, those are Greek letters but for λ,
/// subscripts, and letters such as ℕ.
std::size_t letter_size(std::string_view text) {
  if (text.empty()) return 0;
  const auto first = static_cast<unsigned char>(text[0]);
  if (std::isalnum(first) != 0 || first == '_') return 1;
  if ((first == 0xce || first == 0xcf) && !text.starts_with("λ")) return 2;
  return text.starts_with("\xe2\x82") || text.starts_with("\xe2\x84") ? 3 : 0;
}

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view source) : rest_(source) {
    if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
    line_start_ = rest_.data();
  }

  std::vector<LeanToken> run() {
    while (!rest_.empty()) next();
    return std::move(tokens_);
  }

 private:
  void skip(std::size_t size) {
    for (const char& byte : rest_.substr(0, size)) {
      if (byte != '\n') continue;
      ++line_;
      line_start_ = &byte + 1;
    }
    rest_.remove_prefix(std::min(size, rest_.size()));
  }

  void add(std::string_view text, std::size_t size) {
    const bool starts_line = tokens_.empty() || tokens_.back().line != line_;
    const auto column = static_cast<std::uint32_t>(rest_.data() - line_start_);
    tokens_.push_back({text, line_, starts_line ? column : tokens_.back().indentation, starts_line});
    skip(size);
    last_end_ = rest_.data();
  }

  void skip_block_comment() {
    int depth = 0;
    do {
      const int change = rest_.starts_with("/-") ? 1 : rest_.starts_with("-/") ? -1 : 0;
      depth += change;
      skip(change != 0 ? 2 : 1);
    } while (depth > 0 && !rest_.empty());
  }

  /// Up to its end, or its next hole.
  void skip_string(bool is_interpolated) {
    while (!rest_.empty() && rest_[0] != '"') {
      if (is_interpolated && rest_[0] == '{') {
        braces_.push_back(true);
        return add("{}", 1);
      }
      skip(rest_[0] == '\\' ? 2 : 1);
    }
    skip(1);
  }

  [[nodiscard]] std::size_t word_size() const {
    const bool is_number = std::isdigit(static_cast<unsigned char>(rest_[0])) != 0;
    for (std::size_t size = 0;;) {
      const std::string_view next = rest_.substr(std::min(size, rest_.size()));
      if (const std::size_t letter = letter_size(next)) {
        size += letter;
      } else if (next.starts_with("«")) {
        size += std::min(next.find("»"), next.size()) + 2;
      } else if (size > 0 && !next.empty() &&
                 (next[0] == '.' ? letter_size(next.substr(1)) != 0
                                 : !is_number && std::string_view("'!?").find(next[0]) != std::string_view::npos)) {
        ++size;
      } else {
        return std::min(size, rest_.size());
      }
    }
  }

  [[nodiscard]] std::size_t sign_size() const {
    for (const std::string_view sign : {"<<<", ">>>", "&&&", "|||", "^^^", "<$>", "<*>", "<|>", "...", ":=", "=>", "->",
                                        "<-",  "++",  "::",  "|>",  "<|",  "||",  "&&",  "==",  "!=",  "<=", ">="}) {
      if (rest_.starts_with(sign)) return sign.size();
    }
    std::size_t size = 1;
    while (size < rest_.size() && (rest_[size] & 0xc0) == 0x80) ++size;
    return size;
  }

  void next() {
    const bool follows_term =
        last_end_ == rest_.data() && !tokens_.empty() &&
        (letter_size(tokens_.back().text) != 0 || tokens_.back().nesting() < 0 || tokens_.back().text == "!");
    if (std::isspace(static_cast<unsigned char>(rest_[0])) != 0) return skip(1);
    if (rest_.starts_with("--")) return skip(rest_.find('\n'));
    if (rest_.starts_with("/-")) return skip_block_comment();
    if (rest_[0] == '"') {
      const bool is_interpolated = follows_term && tokens_.back().text.ends_with('!');
      add("\"", 1);
      return skip_string(is_interpolated);
    }
    if (rest_[0] == '\'' && !follows_term) {
      if (const std::size_t end = rest_.substr(0, 9).find('\'', rest_.starts_with("'\\") ? 3 : 2); end < 9)
        return add("'", end + 1);
    }
    if (rest_[0] == '[' && follows_term) return add("[]", 1);
    if (rest_[0] == '{') braces_.push_back(false);
    if (rest_[0] == '}' && !braces_.empty()) {
      const bool ends_hole = braces_.back();
      braces_.pop_back();
      if (ends_hole) {
        skip(1);
        return skip_string(true);
      }
    }
    const std::size_t size = word_size() != 0 ? word_size() : sign_size();
    add(rest_.substr(0, size), size);
  }

  std::string_view rest_;
  const char* line_start_;
  const char* last_end_ = nullptr;
  std::uint32_t line_ = 1;
  std::vector<bool> braces_;  ///< For each open one, whether it is a string's hole.
  std::vector<LeanToken> tokens_;
};

bool starts_command(std::string_view word) {
  return is_among(word, {"@",       "#",         "abbrev",    "attribute",     "axiom",      "class",     "def",
                         "end",     "example",   "inductive", "initialize",    "instance",   "lemma",     "macro",
                         "meta",    "mutual",    "namespace", "noncomputable", "opaque",     "open",      "partial",
                         "private", "protected", "public",    "section",       "set_option", "structure", "syntax",
                         "theorem", "unsafe",    "variable"});
}

}  // namespace

bool LeanToken::is_word() const { return letter_size(text) != 0; }

int LeanToken::nesting() const {
  if (is_among(text, {"(", "[", "[]", "{", "⟨", "⦃"})) return 1;
  return is_among(text, {")", "]", "}", "⟩", "⦄"}) ? -1 : 0;
}

std::string_view LeanToken::last_component() const {
  const bool is_name = letter_size(text) != 0 && std::isdigit(static_cast<unsigned char>(text[0])) == 0;
  return is_name ? text.substr(text.rfind('.') + 1) : text;
}

std::vector<LeanToken> tokenize_lean(std::string_view source) { return Tokenizer(source).run(); }

LineRange extent_of(LeanTokens tokens, std::size_t start) {
  LineRange extent{tokens[start].line, tokens[start].line};
  int depth = 0;
  for (const LeanToken& token : tokens.subspan(start + 1)) {
    // The cases of a `fun` need not be indented.
    const bool is_under = token.indentation > tokens[start].indentation ||
                          (token.indentation == tokens[start].indentation && token.text == "|" &&
                           start + 1 < tokens.size() && tokens[start + 1].text == "|");
    if (token.starts_line && depth == 0 && !is_under) break;
    depth += token.nesting();
    if (depth < 0) break;
    extent.last = token.line;
  }
  return extent;
}

LeanTokens body_of(LeanTokens tokens, std::uint32_t line) {
  const auto first = std::ranges::lower_bound(tokens, line, {}, &LeanToken::line);
  if (first == tokens.end() || first->line != line) return {};
  // A `where` or `let rec` helper is indented, and ends with its indentation.
  const auto end = std::find_if(first + 1, tokens.end(), [&](const LeanToken& token) {
    if (!token.starts_line || token.indentation > first->indentation) return false;
    return starts_command(token.text) || (first->indentation != 0 && !is_among(token.text, {"|", "where"}));
  });
  int depth = 0;
  const auto body = std::find_if(first + 1, end, [&](const LeanToken& token) {
    depth += token.nesting();
    return depth == 0 && is_among(token.text, {":=", "|", "where"});
  });
  if (body == end) return {};
  return {body + 1, std::ranges::find(body + 1, end, "where", &LeanToken::text)};
}

}  // namespace profrt::symbolize

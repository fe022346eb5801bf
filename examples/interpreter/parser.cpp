#include <algorithm>
#include <cctype>
#include <charconv>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "syntax.h"

namespace tiny {
namespace {

using Kind = Expression::Kind;

/// From the loosest binding to the tightest.
constexpr std::string_view operators[] = {"<", "+-", "*/%"};
constexpr std::size_t deepest_nesting = 200;

bool is_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

class Parser {
 public:
  Parser(Program& program, std::string_view text) : program_(program), rest_(text) { advance(); }

  void parse() {
    while (!token_.empty()) define_function();
    for (const auto& [name, argument_count, line] : calls_) {
      const Function& callee = program_.functions[name];
      line_ = line;
      if (callee.description.name == nullptr) fail("there is no function " + name);
      if (callee.parameter_count != argument_count) fail("wrong number of arguments for " + name);
    }
  }

 private:
  struct Call {
    std::string name;
    std::size_t argument_count;
    unsigned line;
  };

  [[noreturn]] void fail(const std::string& message) const {
    throw std::runtime_error(program_.path + ":" + std::to_string(line_) + ": " + message);
  }

  /// Moves to the next token, and returns the one before.
  std::string advance() {
    for (bool in_comment = false; !rest_.empty(); rest_.remove_prefix(1)) {
      in_comment = rest_[0] == '#' || (in_comment && rest_[0] != '\n');
      if (!in_comment && std::isspace(static_cast<unsigned char>(rest_[0])) == 0) break;
      if (rest_[0] == '\n') ++line_;
    }
    const auto word_size = std::ranges::find_if_not(rest_, is_word) - rest_.begin();
    std::string before(std::exchange(token_, rest_.substr(0, std::max<std::size_t>(word_size, 1))));
    rest_.remove_prefix(token_.size());
    return before;
  }

  bool accept(std::string_view token) { return token_ == token && !advance().empty(); }

  void expect(const std::string& token) {
    if (!accept(token)) fail("expected " + token);
  }

  std::string name() {
    if (token_.empty() || !is_word(token_[0])) fail("expected a name or a value");
    return advance();
  }

  /// `(ITEM, ITEM, ...)`
  template <typename ParseItem>
  void list(ParseItem parse_item) {
    expect("(");
    for (bool first = true; !accept(")"); first = false) {
      if (!first) expect(",");
      parse_item();
    }
  }

  void define_function() {
    const unsigned line = line_;
    expect("fn");
    auto& [key, function] = *program_.functions.try_emplace(name()).first;
    if (function.description.name != nullptr) fail(key + " is defined twice");
    function.description = {key.c_str(), program_.path.c_str(), line};
    slots_.clear();
    list([&] { slots_.try_emplace(name(), slots_.size()); });
    function.parameter_count = slots_.size();
    function.body = block();
    function.slot_count = slots_.size();
  }

  Expression block() {
    Expression result{Kind::block};
    for (expect("{"); !accept("}"); accept(";")) result.parts.push_back(expression());
    return result;
  }

  Expression expression(std::size_t level = 0) {
    if (level == std::size(operators)) return operand();
    const std::size_t outer_nesting = nesting_;
    if (level == 0 && ++nesting_ > deepest_nesting) fail("the expression is nested too deeply");
    Expression left = expression(level + 1);
    while (token_.size() == 1 && operators[level].find(token_) != std::string_view::npos) {
      if (++nesting_ > deepest_nesting) fail("the expression is too long");
      const Value symbol = advance()[0];
      left = {Kind::binary, symbol, {std::move(left), expression(level + 1)}};
    }
    nesting_ = outer_nesting;
    return left;
  }

  Expression call(Kind kind, const std::string& callee) {
    Expression result{kind, 0, {}, &program_.functions[callee]};
    list([&] { result.parts.push_back(expression()); });
    calls_.push_back({callee, result.parts.size(), line_});
    return result;
  }

  Expression operand() {
    if (accept("if")) return {Kind::choice, 0, {expression(), block(), accept("else") ? block() : Expression()}};
    if (accept("while")) return {Kind::loop, 0, {expression(), block()}};
    if (accept("spawn")) return call(Kind::spawn, name());
    if (accept("yield")) return {Kind::yield};
    if (accept("print")) return {Kind::print, 0, {expression()}};
    if (accept("(")) {
      Expression inner = expression();
      expect(")");
      return inner;
    }
    const std::string word = name();
    Value number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (end != word.data() && (error != std::errc() || *end != '\0')) fail(word + " is not a 64-bit number");
    if (end != word.data()) return {Kind::number, number};
    if (token_ == "(") return call(Kind::call, word);
    if (accept("=")) return {Kind::assignment, slots_.try_emplace(word, slots_.size()).first->second, {expression()}};
    if (!slots_.contains(word)) fail("there is no variable " + word);
    return {Kind::variable, slots_[word]};
  }

  Program& program_;
  std::string_view rest_;
  std::string_view token_;
  unsigned line_ = 1;
  std::size_t nesting_ = 0;
  std::map<std::string, std::size_t> slots_;
  std::vector<Call> calls_;
};

}  // namespace

Program::Program(std::string file) : path(std::move(file)) {
  std::ifstream input(path);
  if (!input) throw std::runtime_error("cannot read " + path);
  const std::string text(std::istreambuf_iterator<char>(input), {});
  Parser(*this, text).parse();
}

}  // namespace tiny

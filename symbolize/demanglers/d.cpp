// D's name mangling, as the language's ABI specification defines it. A symbol must parse to its last byte, because
// plenty of C names start with `_D`.

#include <fmt/format.h>

#include <utility>

#include "symbolize/demanglers/brackets.h"
#include "symbolize/demanglers/characters.h"
#include "symbolize/demanglers/demanglers.h"

namespace profrt::symbolize {
namespace {

struct Path {
  std::string brief;
  std::string whole;
};

void append_item(std::string& list, const std::string& item) { list += list.empty() ? item : ", " + item; }

/// Recursive descent. After a failure every step yields nothing, and `failed_` stays set.
class Parser {
 public:
  explicit Parser(std::string_view symbol) : symbol_(symbol), rest_(symbol) {}

  std::optional<Path> parse() {
    Path path = mangled_name();
    return failed_ || !rest_.empty() ? std::nullopt : std::optional(std::move(path));
  }

 private:
  /// Back references let a short symbol stand for a huge or endless name, so every recursive step is counted.
  class Step {
   public:
    explicit Step(Parser& parser) : parser_(parser) {
      if (++parser_.depth_ > 200) parser_.fail();
      parser_.spend(16);
    }
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  std::string fail() {
    failed_ = true;
    rest_ = symbol_.substr(symbol_.size());
    return {};
  }

  void spend(std::size_t work) {
    work_ += work;
    if (work_ > (1 << 22)) fail();
  }

  [[nodiscard]] char peek() const { return rest_.empty() ? '\0' : rest_.front(); }
  bool take(std::string_view prefix) { return consume(rest_, prefix); }

  std::uint64_t number() {
    const auto value = consume_number(rest_);
    if (!value) fail();
    return value.value_or(0);
  }

  std::string bytes(std::uint64_t count) {
    if (count > rest_.size()) return fail();
    std::string text(rest_.substr(0, count));
    rest_.remove_prefix(count);
    spend(count);
    return text;
  }

  /// `Q` and a distance in base 26, whose last digit is in lower case. Returns the text that it points at.
  [[nodiscard]] std::string_view reference_target(std::string_view& text) const {
    const std::size_t here = text.data() - symbol_.data();
    if (!consume(text, "Q")) return {};
    for (std::size_t distance = 0; !text.empty() && distance <= here;) {
      const char digit = text.front();
      text.remove_prefix(1);
      if (!is_upper(digit) && !is_lower(digit)) break;
      distance = distance * 26 + (digit - (is_upper(digit) ? 'A' : 'a'));
      if (is_lower(digit)) return distance == 0 || distance > here ? "" : symbol_.substr(here - distance);
    }
    return {};
  }

  std::string follow_reference(std::string (Parser::*read)()) {
    const std::string_view target = reference_target(rest_);
    if (target.empty()) return fail();
    const std::string_view after = std::exchange(rest_, target);
    std::string text = (this->*read)();
    if (!failed_) rest_ = after;
    return text;
  }

  [[nodiscard]] bool at_template() const { return rest_.starts_with("__T") || rest_.starts_with("__U"); }
  [[nodiscard]] bool at_function() const { return std::string_view("FUWRY").find(peek()) != std::string_view::npos; }

  [[nodiscard]] bool at_name() const {
    std::string_view text = rest_;
    const std::string_view target = reference_target(text);
    return is_digit(peek()) || at_template() || (!target.empty() && is_digit(target.front()));
  }

  std::string plain_identifier() { return bytes(number()); }
  std::string identifier() { return peek() == 'Q' ? follow_reference(&Parser::plain_identifier) : plain_identifier(); }

  Path mangled_name() {
    if (!take("_D")) fail();
    Path path = qualified_name();
    if (!take("Z")) {
      if (take("M")) modifiers();
      type();
    }
    return path;
  }

  Path qualified_name() {
    const Step step(*this);
    Path path;
    std::string template_name;
    while (at_name()) {
      if (take("0")) continue;
      Path part;
      const bool is_template = take("__T") || take("__U");
      const std::string name = identifier();
      if (is_numbered(name, "__S")) continue;
      part.brief = part.whole = name == "__ctor" ? "this" : name == "__dtor" ? "~this" : name;
      if (is_template) {
        const std::string arguments = template_arguments();
        part.whole += "!(" + arguments + ")";
        part.brief += fmt::format("!({})", arguments.size() <= longest_kept_arguments ? arguments : "...");
      }
      // A function template is a template with one member of its own name.
      const bool repeats_template = !is_template && name == template_name;
      if (!repeats_template) path.brief += (path.brief.empty() ? "" : ".") + part.brief;
      path.whole += (path.whole.empty() ? "" : ".") + part.whole + optional_signature();
      template_name = is_template ? name : "";
    }
    if (path.whole.empty()) fail();
    return path;
  }

  /// After a type's name the same letters can start the next parameter, so this backs out if they are no signature.
  std::string optional_signature() {
    if (peek() != 'M' && !at_function()) return {};
    const std::string_view start = rest_;
    const std::string qualifiers = take("M") ? modifiers() : "";
    const std::string text = parameters();
    if (!failed_ && !rest_.empty()) return text + qualifiers;
    failed_ = false;
    rest_ = start;
    spend(0);
    return {};
  }

  std::string modifiers() {
    std::string text;
    if (take("y")) text += " immutable";
    if (take("O")) text += " shared";
    if (take("Ng")) text += " inout";
    if (take("x")) text += " const";
    return text;
  }

  std::string parameters() {
    if (!at_function()) return fail();
    rest_.remove_prefix(1);
    constexpr std::string_view attributes = "abcdefijlm";
    while (rest_.size() > 1 && peek() == 'N' && attributes.find(rest_[1]) != std::string_view::npos) {
      rest_.remove_prefix(2);
    }
    constexpr std::pair<std::string_view, std::string_view> storage[] = {
        {"M", "scope "}, {"Nk", "return "}, {"M", "scope "}, {"I", "in "},
        {"J", "out "},   {"K", "ref "},     {"L", "lazy "}};
    std::string list;
    while (!failed_ && !take("Z")) {
      if (take("X")) return "(" + list + "...)";
      if (take("Y")) return "(" + list + (list.empty() ? "...)" : ", ...)");
      std::string parameter;
      for (const auto& [code, word] : storage) parameter += take(code) ? word : "";
      append_item(list, parameter + type());
    }
    return "(" + list + ")";
  }

  std::string function_type(std::string_view kind) {
    if (peek() == 'Q') return type();
    const std::string list = parameters();
    return fmt::format("{} {}{}", type(), kind, list);
  }

  std::string type() {
    const Step step(*this);
    constexpr std::pair<std::string_view, std::string_view> wrappers[] = {
        {"x", "const"}, {"y", "immutable"}, {"O", "shared"}, {"Ng", "inout"}, {"Nh", "__vector"}};
    for (const auto& [code, word] : wrappers) {
      if (take(code)) return fmt::format("{}({})", word, type());
    }
    if (peek() == 'Q') return follow_reference(&Parser::type);
    if (at_function()) return function_type("function");
    if (take("A")) return type() + "[]";
    if (take("P")) return at_function() ? type() : type() + "*";
    if (take("C") || take("S") || take("E") || take("T")) return qualified_name().whole;
    if (take("D")) {
      const std::string qualifiers = modifiers();
      return function_type("delegate") + qualifiers;
    }
    if (take("G")) {
      const std::uint64_t length = number();
      return fmt::format("{}[{}]", type(), length);
    }
    if (take("H")) {
      const std::string key = type();
      return fmt::format("{}[{}]", type(), key);
    }
    if (take("B")) return fmt::format("Tuple!({})", repeated(number(), &Parser::type));
    return basic_type();
  }

  std::string basic_type() {
    constexpr std::string_view by_letter[] = {"char",  "bool",         "creal",  "double",  "real",   "float",
                                              "byte",  "ubyte",        "int",    "ireal",   "uint",   "long",
                                              "ulong", "typeof(null)", "ifloat", "idouble", "cfloat", "cdouble",
                                              "short", "ushort",       "wchar",  "void",    "dchar"};
    if (take("Nn")) return "noreturn";
    if (take("zi")) return "cent";
    if (take("zk")) return "ucent";
    const char letter = peek();
    if (letter < 'a' || letter > 'w') return fail();
    rest_.remove_prefix(1);
    return std::string(by_letter[letter - 'a']);
  }

  std::string repeated(std::uint64_t count, std::string (Parser::*read)()) {
    std::string list;
    for (; count > 0 && !failed_; --count) append_item(list, (this->*read)());
    return list;
  }

  std::string template_arguments() {
    std::string list;
    while (!failed_ && !take("Z")) {
      take("H");
      if (take("T")) {
        append_item(list, type());
      } else if (take("V")) {
        append_item(list, typed_value());
      } else if (take("S")) {
        append_item(list, (rest_.starts_with("_D") ? mangled_name() : qualified_name()).whole);
      } else {
        append_item(list, take("X") ? plain_identifier() : fail());
      }
    }
    return list;
  }

  std::string typed_value() {
    std::string_view text = rest_;
    const bool is_map = peek() == 'H' || reference_target(text).starts_with('H');
    const std::string its_type = type();
    if (is_map && take("A")) return fmt::format("[{}]", repeated(number(), &Parser::map_entry));
    if (its_type == "bool" && take("i")) return number() != 0 ? "true" : "false";
    return peek() == 'S' ? its_type + value() : value();
  }

  std::string map_entry() {
    const std::string key = value();
    return key + ":" + value();
  }

  std::string value() {
    const Step step(*this);
    if (take("n")) return "null";
    if (take("i") || is_digit(peek())) return std::to_string(number());
    if (take("N")) return fmt::format("-{}", number());
    if (take("e")) return real();
    if (take("c")) {
      const std::string real_part = real();
      return take("c") ? real_part + "+" + real() + "i" : fail();
    }
    if (take("a") || take("w") || take("d")) return string_literal();
    if (take("A")) return fmt::format("[{}]", repeated(number(), &Parser::value));
    if (take("S")) return fmt::format("({})", repeated(number(), &Parser::value));
    return take("f") ? mangled_name().whole : fail();
  }

  std::string real() {
    if (take("NAN")) return "NaN";
    const std::string sign = take("N") ? "-" : "";
    if (take("INF")) return sign + "Inf";
    const std::string digits = bytes(rest_.find_first_not_of("0123456789ABCDEF"));
    if (digits.empty() || !take("P")) return fail();
    const std::string_view exponent_sign = take("N") ? "-" : "";
    return fmt::format("{}0x{}.{}p{}{}", sign, digits[0], digits.substr(1), exponent_sign, number());
  }

  std::string string_literal() {
    std::uint64_t length = number();
    std::string text = take("_") ? "\"" : fail();
    for (; length > 0 && !failed_; --length) {
      const auto code = leading_hex(bytes(2), 2);
      if (!code) return fail();
      text += *code >= ' ' && *code <= '~' ? std::string(1, static_cast<char>(*code)) : fmt::format("\\x{:02x}", *code);
    }
    return text + "\"";
  }

  std::string_view symbol_;
  std::string_view rest_;
  std::size_t depth_ = 0;
  std::size_t work_ = 0;
  bool failed_ = false;
};

}  // namespace

std::optional<Demangled> demangle_d(std::string_view symbol) {
  if (symbol == "_Dmain") return Demangled{"D main", "D main", Language::d};
  if (!symbol.starts_with("_D")) return std::nullopt;

  // A thunk that adjusts `this`: gdc writes `_DTi16_D4main...` and ldc `_DThn16_4main...`.
  std::string_view rest = symbol;
  const bool is_thunk = (consume(rest, "_DTi") || consume(rest, "_DThn")) && consume_number(rest);
  std::string target(is_thunk ? rest : symbol);
  if (is_thunk && !rest.starts_with("_D") && consume(rest, "_")) target = fmt::format("_D{}", rest);
  const auto path = Parser(target).parse();
  if (!path) return std::nullopt;
  const std::string prefix = is_thunk ? "thunk to " : "";
  return Demangled{prefix + path->brief, prefix + path->whole, Language::d};
}

}  // namespace profrt::symbolize

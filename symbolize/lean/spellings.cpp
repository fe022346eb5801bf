#include "symbolize/lean/spellings.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "symbolize/demanglers/characters.h"

namespace profrt::symbolize {
namespace {

std::string stem_of(std::string_view word) {
  if (word == "forM") return "forM";
  for (const std::string_view ending : {"!", "?", "'", "TR", "Fast", "Unsafe", "Impl", "Aux", "M", "'"}) {
    if (word.size() > ending.size() && word.ends_with(ending)) word.remove_suffix(ending.size());
  }
  return std::string(word);
}

/// By the operation, whatever its type. Comparisons are left out: too many come from the library's inlined code.
const std::map<std::string, Spelling, std::less<>> synonyms = {
    {"add", {"+", "succ", "add"}},
    {"sub", {"-", "pred", "sub"}},
    {"mul", {"*", "mul"}},
    {"div", {"/", "div"}},
    {"mod", {"%", "mod"}},
    {"pow", {"^", "pow"}},
    {"land", {"&&&", "land"}},
    {"lor", {"|||", "lor"}},
    {"lxor", {"^^^", "xor"}},
    {"xor", {"^^^", "xor"}},
    {"append", {"++", "{}", "append"}},
    {"set", {"set", "setIfInBounds", "modify"}},
    {"fset", {"set", "setIfInBounds", "modify"}},
    {"get", {"[]", "get", "getD", "back"}},
    {"fget", {"[]", "get", "getD", "back", "modify"}},
    {"repr", {"toString", "repr", "{}", "println", "print"}},
    {"ofScientific", {"."}},
    {"opaqueFix₃", {"for"}},
    {"opaqueFix₂", {"for"}},
    {"repeat", {"while", "repeat"}},
    {"while", {"while", "repeat"}},
    {"any", {"any", "all"}},
    {"fold", {"fold", "foldl", "foldr"}},
    {"foldl", {"foldl", "fold", "filter", "filterMap", "flatMap", "forM"}},
};

Spelling with_synonyms(const std::string& word) {
  const auto found = synonyms.find(word);
  return found != synonyms.end() ? found->second : Spelling{word};
}

}  // namespace

bool is_loop_keyword(std::string_view word) { return word == "for" || word == "while" || word == "repeat"; }

std::string word_of(const LeanToken& token) {
  if (!is_digit(token.text[0])) return stem_of(token.last_component());
  std::string digits(token.text);
  std::erase(digits, '_');
  if (digits.find_first_not_of("0123456789") == std::string::npos) return digits;
  std::uint64_t value = 0;
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : 0;
  const char* const end = digits.data() + digits.size();
  return base != 0 && std::from_chars(digits.data() + 2, end, value, base).ec == std::errc() ? std::to_string(value)
                                                                                             : ".";
}

Spelling spelling_of_primitive(std::string_view symbol) {
  if (symbol == "lean_mk_array") return {"replicate", "mkArray"};
  // Such as `sin`, or a function of the user's own in C.
  if (!symbol.empty() && !symbol.starts_with("lean_")) return {std::string(symbol)};
  if (symbol.ends_with("_borrowed")) symbol.remove_suffix(9);
  // The library's own loops count in USize.
  constexpr std::string_view types[] = {"lean_nat_",    "lean_int",         "lean_uint",  "lean_float", "lean_array_",
                                        "lean_string_", "lean_byte_array_", "lean_task_", "lean_io_"};
  if (std::ranges::none_of(types, [&](std::string_view type) { return symbol.starts_with(type); })) return {};
  for (const std::string_view unseen : {"_dec_", "_of_", "_to_", "_result_", "_once", "_size", "_uget", "_uset"}) {
    if (symbol.find(unseen) != std::string_view::npos) return {};
  }
  return with_synonyms(std::string(symbol.substr(symbol.rfind('_') + 1)));
}

Spelling spelling_of_function(LeanNameView name) {
  std::vector<std::string> words;
  for (const LeanComponent& part : name) {
    if (part.text == "Loop") return {"while", "repeat"};
    // The compiler's own components, and namespaces.
    if (part.numeric || part.text.starts_with('_') || part.text.starts_with("spec_")) continue;
    if (part.text.empty() || is_upper(part.text[0])) {
      words.clear();
    } else {
      words.push_back(stem_of(part.text));
    }
  }
  // Of `Array.mapMUnsafe.map` or `List.mapTR.loop`, the source names the outer function.
  if (words.empty()) return {};
  if (words.front().starts_with("forIn")) return {"for"};
  Spelling spelling = with_synonyms(words.front());
  if (words.size() > 1 && words.back() != words.front()) spelling.push_back(words.back());
  return spelling;
}

}  // namespace profrt::symbolize

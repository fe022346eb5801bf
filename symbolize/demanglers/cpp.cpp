#include "symbolize/demanglers/cpp.h"

#include <llvm/Demangle/Demangle.h>

#include "symbolize/demanglers/brackets.h"
#include "symbolize/demanglers/characters.h"
#include "symbolize/demanglers/demanglers.h"
#include "symbolize/demanglers/malloced.h"

namespace profrt::symbolize {
namespace {

constexpr auto npos = std::string_view::npos;

/// The length of the operator's symbol at the start of `text`, if it has a bracket that pairs with nothing.
std::size_t bracket_operator_length(std::string_view text) {
  for (const std::string_view symbol : {"()", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"}) {
    if (!text.starts_with(symbol)) continue;
    const bool is_less_with_arguments = symbol == "<<" && text.size() > 2 && is_word(text[2]);
    return is_less_with_arguments ? 1 : symbol.size();
  }
  return 0;
}

void remove_abi_noise(std::string& name) {
  for (const std::string_view inline_namespace : {"std::__cxx11::", "std::__1::"}) {
    replace_all(name, inline_namespace, "std::");
  }
  for (std::size_t at = 0; (at = name.find("[abi:", at)) != npos;) {
    const std::size_t end = name.find(']', at);
    if (end == npos) break;
    name.erase(at, end + 1 - at);
  }
  replace_all(name, "> >", ">>");
  replace_all(name, "> >", ">>");
  replace_all(name, "std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string");
}

}  // namespace

std::string shorten_cpp(std::string name) {
  remove_abi_noise(name);
  std::string result;
  std::string_view rest = name;
  const auto keep = [&](std::size_t length) {
    result += rest.substr(0, length);
    rest.remove_prefix(length);
  };
  constexpr std::string_view anonymous = "(anonymous namespace)";
  while (!rest.empty()) {
    if (rest.starts_with("operator") && (result.empty() || !is_word(result.back()))) {
      keep(8 + bracket_operator_length(rest.substr(8)));
    } else if (rest.starts_with(anonymous)) {
      keep(anonymous.size());
    } else if (rest[0] != '<' && rest[0] != '(') {
      keep(1);
    } else if (const std::size_t close = closing_bracket(rest, 0); close == npos) {
      keep(rest.size());
    } else {
      if (rest[0] == '<') result += bracketed_if_short(rest.substr(1, close - 1));
      const bool were_parameters = rest[0] == '(';
      rest.remove_prefix(close + 1);
      while (were_parameters &&
             (consume(rest, " const") || consume(rest, " volatile") || consume(rest, " &&") || consume(rest, " &"))) {
      }
    }
  }
  return result;
}

std::optional<Demangled> demangle_cpp(std::string_view symbol) {
  if (!symbol.starts_with("_Z") || symbol.find('.') != npos) return std::nullopt;
  const std::string terminated(symbol);
  llvm::ItaniumPartialDemangler parser;
  if (parser.partialDemangle(terminated.c_str())) return std::nullopt;
  auto whole = take_malloced(parser.finishDemangle(nullptr, nullptr));
  if (!whole) return std::nullopt;
  // A thunk or a guard variable has no function name of its own.
  const auto function = parser.isFunction() ? take_malloced(parser.getFunctionName(nullptr, nullptr)) : whole;
  return Demangled{shorten_cpp(function.value_or(*whole)), std::move(*whole), Language::cpp};
}

}  // namespace profrt::symbolize

#include "symbolize/demangle.h"

#include "symbolize/demanglers/characters.h"
#include "symbolize/demanglers/clone_suffix.h"
#include "symbolize/demanglers/demanglers.h"

namespace profrt::symbolize {
namespace {

std::optional<Demangled> in_any_language(std::string_view symbol, LanguageHint hint) {
  // Rust comes before C++, because a legacy Rust symbol is a valid C++ one too.
  for (const auto demangler :
       {demangle_rust, demangle_cpp, demangle_d, demangle_ocaml, demangle_fortran, demangle_pascal}) {
    if (auto result = demangler(symbol)) return result;
  }
  return demangle_lean(symbol, hint);
}

/// A suffix that says something, such as `._omp_fn.0` or `.avx2`, stays on the name. A bare number only keeps two
/// symbols apart.
std::optional<Demangled> with_any_suffix(std::string_view symbol, LanguageHint hint) {
  if (symbol.size() > longest_symbol) return std::nullopt;
  symbol = without_clone_suffixes(symbol);
  if (auto result = in_any_language(symbol, hint)) return result;

  // A legacy Rust symbol has dots of its own, and ends in `E`.
  const std::size_t rust_end = symbol.starts_with("_ZN") ? symbol.rfind("E.") : std::string_view::npos;
  // So has that of a Fortran submodule, before `_MOD_`.
  for (const std::size_t dot : {rust_end + 1, symbol.find('.'), symbol.find('.', symbol.find("_MOD_"))}) {
    if (dot == 0 || dot == std::string_view::npos) continue;
    auto result = in_any_language(symbol.substr(0, dot), hint);
    if (!result) continue;
    const std::string_view head = without_clone_suffixes(symbol.substr(0, symbol.rfind('.')));
    if (head.size() > dot || !is_number(symbol.substr(symbol.rfind('.') + 1))) {
      result->name += symbol.substr(dot);
      result->full_name += symbol.substr(dot);
    }
    return result;
  }
  return std::nullopt;
}

bool is_symbol_character(char c) { return is_word(c) || c == '$' || c == '.'; }
bool is_beyond_ascii(char c) { return static_cast<unsigned char>(c) >= 0x80; }

void append_token(std::string& result, std::string_view token, NameStyle style) {
  const std::size_t start = std::min(token.find_first_not_of('.'), token.size());
  const std::string_view symbol = token.substr(start, token.find_last_not_of('.') + 1 - start);
  const auto names = with_any_suffix(symbol, LanguageHint::unknown);
  if (!names) {
    result += token;
    return;
  }
  result += token.substr(0, start);
  result += style == NameStyle::exact ? names->full_name : names->name;
  result += token.substr(start + symbol.size());
}

}  // namespace

Demangled demangle(std::string_view symbol, LanguageHint hint) {
  if (auto result = with_any_suffix(symbol, hint)) return std::move(*result);
  const std::string plain(without_clone_suffixes(symbol));
  return {plain, plain, Language::c_or_unknown};
}

std::string demangle_text(std::string_view text, NameStyle style) {
  std::string result;
  while (!text.empty()) {
    if (!is_symbol_character(text.front())) {
      result += text.front();
      text.remove_prefix(1);
      continue;
    }
    // C++ and D put identifiers into symbols as UTF-8. Elsewhere such bytes are quotes and other punctuation.
    std::string_view token(text.begin(), std::ranges::find_if_not(text, is_symbol_character));
    if (token.size() < text.size() && is_beyond_ascii(text[token.size()]) && token.starts_with('_')) {
      const std::string_view window = text.substr(0, longest_symbol);
      const auto ends_wide = [](char c) { return !is_symbol_character(c) && !is_beyond_ascii(c); };
      const std::string_view wide(window.begin(), std::ranges::find_if(window, ends_wide));
      if (with_any_suffix(wide, LanguageHint::not_lean)) token = wide;
    }
    append_token(result, token, style);
    text.remove_prefix(token.size());
  }
  return result;
}

}  // namespace profrt::symbolize

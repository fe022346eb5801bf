#include <utility>

#include "symbolize/demanglers/brackets.h"
#include "symbolize/demanglers/characters.h"
#include "symbolize/demanglers/demanglers.h"
#include "symbolize/llvm_versions.h"

namespace profrt::symbolize {
namespace {

constexpr auto npos = std::string_view::npos;

/// `code` is what stands between two dollar signs.
bool append_escape(std::string& text, std::string_view code) {
  constexpr std::pair<std::string_view, char> named[] = {{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'},
                                                         {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}};
  for (const auto& [name, character] : named) {
    if (code == name) return append_utf8(text, character);
  }
  const auto value = consume(code, "u") ? leading_hex(code, code.size()) : std::nullopt;
  return value && *value >= ' ' && append_utf8(text, *value);
}

bool append_legacy_component(std::string& text, std::string_view component) {
  if (component.starts_with("_$")) component.remove_prefix(1);
  while (!component.empty()) {
    if (consume(component, "..")) {
      text += "::";
    } else if (consume(component, ".$GT$")) {
      text += "->";
    } else if (consume(component, "$")) {
      const std::size_t end = component.find('$');
      if (end == npos || !append_escape(text, component.substr(0, end))) return false;
      component.remove_prefix(end + 1);
    } else {
      text += component.front();
      component.remove_prefix(1);
    }
  }
  return true;
}

/// A legacy symbol is a C++ nested name whose last component is a hash.
std::optional<std::string> demangle_legacy(std::string_view symbol) {
  constexpr std::size_t hash_digits = 16;
  constexpr std::size_t tail_size = hash_digits + 4;
  if (!consume(symbol, "_ZN") || symbol.size() <= tail_size || !symbol.ends_with('E')) return std::nullopt;
  std::string_view tail = symbol.substr(symbol.size() - tail_size);
  if (!consume(tail, "17h") || !leading_hex(tail, hash_digits)) return std::nullopt;
  symbol.remove_suffix(tail_size);

  std::string path;
  while (!symbol.empty()) {
    const auto length = consume_number(symbol);
    if (!length || *length == 0 || *length > symbol.size()) return std::nullopt;
    if (!path.empty()) path += "::";
    if (!append_legacy_component(path, symbol.substr(0, *length))) return std::nullopt;
    symbol.remove_prefix(*length);
  }
  return path;
}

std::optional<std::string> demangle_v0(std::string_view symbol) {
  if (!symbol.starts_with("_R") || symbol.find('.') != npos) return std::nullopt;
  return demangle_rust_v0(symbol);
}

/// `alloc::vec::Vec<alloc::string::String>` becomes `Vec<String>`. A closure keeps the function that it is in.
std::string without_modules(std::string_view types) {
  std::string result;
  while (!types.empty()) {
    const bool ends_module =
        types.starts_with("::") && types.size() > 2 && is_word(types[2]) && !result.empty() && is_word(result.back());
    if (ends_module) {
      while (!result.empty() && is_word(result.back())) result.pop_back();
    } else {
      result += types.front();
    }
    types.remove_prefix(ends_module ? 2 : 1);
  }
  return result;
}

std::string shorten(std::string_view path) {
  std::string result;
  for (std::size_t i = 0; i < path.size(); ++i) {
    // Any other `<` opens `<Type as Trait>` or `<impl Type>`, which is part of the path.
    const bool turbofish = result.ends_with("::") && !path.substr(i).starts_with("<impl ");
    const bool opens_arguments = path[i] == '<' && (turbofish || (!result.empty() && is_word(result.back())));
    const std::size_t close = opens_arguments ? closing_bracket(path, i) : npos;
    if (close == npos) {
      result += path[i];
      continue;
    }
    const std::string_view arguments = path.substr(i + 1, close - i - 1);
    if (turbofish) result.resize(result.size() - 2);
    result += bracketed_if_short(arguments.size() <= longest_kept_arguments ? arguments : without_modules(arguments));
    i = close;
  }
  return result;
}

}  // namespace

std::optional<Demangled> demangle_rust(std::string_view symbol) {
  auto path = symbol.starts_with("_R") ? demangle_v0(symbol) : demangle_legacy(symbol);
  if (!path || path->empty()) return std::nullopt;
  return Demangled{shorten(*path), std::move(*path), Language::rust};
}

}  // namespace profrt::symbolize

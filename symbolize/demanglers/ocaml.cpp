// `camlStdlib__List__map_236` is Stdlib.List.map. From OCaml 5.1 a dot stands before the function's name.

#include "symbolize/demanglers/characters.h"
#include "symbolize/demanglers/demanglers.h"

namespace profrt::symbolize {
namespace {

constexpr auto npos = std::string_view::npos;

/// What the compiler emits for every module, with no stamp.
bool is_module_part(std::string_view name) {
  return name == "entry" || name == "code_begin" || name == "code_end" || name == "data_begin" || name == "data_end" ||
         name == "frametable" || name == "gc_roots";
}

std::optional<std::string> unescape(std::string_view name) {
  std::string result;
  while (!name.empty()) {
    if (consume(name, "$")) {
      const auto code = leading_hex(name, 2);
      if (!code || *code < ' ') return std::nullopt;
      result += static_cast<char>(*code);
      name.remove_prefix(2);
    } else if (is_word(name.front())) {
      result += name.front();
      name.remove_prefix(1);
    } else {
      return std::nullopt;
    }
  }
  return result;
}

/// Removes the modules from the front of `symbol`, and returns them with a dot after each.
std::string consume_modules(std::string_view& symbol) {
  std::string modules;
  while (!symbol.empty() && is_upper(symbol.front())) {
    const std::size_t end = std::min(symbol.find("__"), symbol.find('.'));
    const auto module = end == npos ? std::nullopt : unescape(symbol.substr(0, end));
    if (!module) break;
    modules += *module + ".";
    symbol.remove_prefix(end + (symbol[end] == '.' ? 1 : 2));
  }
  return modules;
}

}  // namespace

std::optional<Demangled> demangle_ocaml(std::string_view symbol) {
  if (!consume(symbol, "caml")) return std::nullopt;
  consume(symbol, "Dune__exe__");  // dune wraps every module of a program in this
  const std::string modules = consume_modules(symbol);
  if (modules.empty()) return std::nullopt;
  if (is_module_part(symbol))
    return Demangled{modules + std::string(symbol), modules + std::string(symbol), Language::ocaml};

  const std::size_t stamp = symbol.rfind('_');
  if (stamp == npos || stamp == 0 || !is_number(symbol.substr(stamp + 1))) return std::nullopt;
  const auto function = unescape(symbol.substr(0, stamp));
  if (!function) return std::nullopt;

  // The stamp is all that tells one anonymous function from another.
  const std::string stamped = *function + std::string(symbol.substr(stamp));
  std::string full_name = modules + stamped;
  return Demangled{modules + (*function == "fun" ? stamped : *function), std::move(full_name), Language::ocaml};
}

}  // namespace profrt::symbolize

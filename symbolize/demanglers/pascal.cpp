// Free Pascal's symbols are UNIT[$_$SCOPES]_$$_NAME[$PARAMETER...][$$RESULT], and a program's unit starts with `P$`.
// The scopes are classes, each ended by `_$_`, and then the procedures that this one is nested in, with their types.

#include "symbolize/demanglers/characters.h"
#include "symbolize/demanglers/demanglers.h"

namespace profrt::symbolize {
namespace {

constexpr auto npos = std::string_view::npos;

/// Removes `text` up to and including `separator`, or all of it, and returns what came before that.
std::string_view consume_through(std::string_view& text, std::string_view separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + separator.size()));
  return head;
}

/// `(A, B): RESULT` for `A$B$$RESULT`. A long list is a hash, `crc1234ABCD`, and stays one.
std::string signature(std::string_view types) {
  std::string parameters(consume_through(types, "$$"));
  if (parameters.starts_with('$')) parameters.erase(0, 1);
  replace_all(parameters, "$", ", ");
  return (parameters.empty() ? "" : "(" + parameters + ")") + (types.empty() ? "" : ": " + std::string(types));
}

}  // namespace

std::optional<Demangled> demangle_pascal(std::string_view symbol) {
  const auto is_letter = [](char c) { return is_word(c) || c == '$' || c == '.'; };
  if (symbol.find("_$$_") == npos || !is_upper(symbol.front()) || !std::ranges::all_of(symbol, is_letter))
    return std::nullopt;
  consume(symbol, "P$");
  std::string_view scopes = consume_through(symbol, "_$$_");
  std::string name(consume_through(scopes, "$_$"));
  // An operator's name starts with `$`.
  const bool is_operator = consume(symbol, "$");
  const std::string_view procedure = symbol.substr(0, symbol.find('$'));
  if (name.empty() || name.find('$') != npos || procedure.empty()) return std::nullopt;

  while (!scopes.empty()) {
    const std::string_view scope = consume_through(scopes, "_$_");
    if (const std::string_view word = scope.substr(0, scope.find('$')); !word.empty()) (name += '.') += word;
  }
  (name += is_operator ? ".operator " : ".") += procedure;
  return Demangled{name, name + signature(symbol.substr(procedure.size())), Language::pascal};
}

}  // namespace profrt::symbolize

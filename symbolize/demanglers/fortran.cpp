// gfortran's `__heat_solver_MOD_relax` is relax of module heat_solver. A submodule's name follows its module's after a
// dot. Procedures outside modules are `relax_` and `relax.0`, which a C function can be called too.

#include "symbolize/demanglers/characters.h"
#include "symbolize/demanglers/demanglers.h"

namespace profrt::symbolize {
namespace {

/// Fortran ignores case, and symbols are in lower case.
bool is_identifier(std::string_view name) {
  return !name.empty() && is_lower(name.front()) &&
         std::ranges::all_of(name, [](char c) { return (is_word(c) && !is_upper(c)) || c == '$'; });
}

/// What the compiler writes for a derived type, whose name it capitalizes.
bool is_generated(std::string_view name) {
  return (consume(name, "__copy_") || consume(name, "__final_") || consume(name, "__deallocate_")) &&
         std::ranges::all_of(name, is_word);
}

}  // namespace

std::optional<Demangled> demangle_fortran(std::string_view symbol) {
  constexpr std::string_view separator = "_MOD_";
  const std::size_t end = consume(symbol, "__") ? symbol.find(separator) : std::string_view::npos;
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view module = symbol.substr(0, end);
  const std::string_view procedure = symbol.substr(end + separator.size());
  const std::size_t dot = module.find('.');
  if (!is_identifier(module.substr(0, dot))) return std::nullopt;
  if (dot != std::string_view::npos && !is_identifier(module.substr(dot + 1))) return std::nullopt;
  if (!is_identifier(procedure) && !is_generated(procedure)) return std::nullopt;
  const std::string name = std::string(module) + "::" + std::string(procedure);
  return Demangled{name, name, Language::fortran};
}

}  // namespace profrt::symbolize

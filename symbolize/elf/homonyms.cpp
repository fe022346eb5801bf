#include "symbolize/elf/homonyms.h"

#include <algorithm>

#include "symbolize/schemes/clone_suffix.h"

namespace profrt::symbolize {
namespace {

/// A clone is a local symbol whatever its function is. Each unit may have its own of one inline C++ function.
bool may_be_inline(std::string_view function) {
  return function.starts_with("_Z") && !function.starts_with("_ZL") &&
         function.find("_GLOBAL__N_") == std::string_view::npos;
}

}  // namespace

Homonyms::Homonyms(const SymbolTable& symbols) {
  by_function_.reserve(symbols.all().size());
  for (const Symbol& symbol : symbols.all()) by_function_.emplace(without_clone_suffixes(symbol.name()), &symbol);
}

/// The file of the static function that `symbol` is, or is a clone of. Empty if there is none, or it is not certain.
std::string_view Homonyms::home_of(const Symbol& symbol) const {
  const std::string_view function = without_clone_suffixes(symbol.name());
  const std::string_view file = symbol.source_file;
  if (file.empty() || function == symbol.name()) return file;
  bool may_be_shared = may_be_inline(function);
  for (auto [other, end] = by_function_.equal_range(function); other != end; ++other) {
    if (other->second->name() != function) continue;
    if (other->second->source_file == file) return file;
    may_be_shared = may_be_shared || *other->second->source_file == '\0';
  }
  return may_be_shared ? std::string_view{} : file;
}

std::string_view Homonyms::file_of(const Symbol& symbol) const {
  const std::string_view home = home_of(symbol);
  const auto [first, end] = by_function_.equal_range(without_clone_suffixes(symbol.name()));
  const auto is_another = [&](const auto& other) { return home_of(*other.second) != home; };
  return !home.empty() && std::any_of(first, end, is_another) ? home : std::string_view{};
}

}  // namespace profrt::symbolize

#include "symbolize/elf/duplicate_names.h"

#include <algorithm>
#include <cstring>

#include "symbolize/demanglers/clone_suffix.h"

namespace profrt::symbolize {
namespace {

/// A clone is a local symbol whatever its function is. Each unit may have its own of one inline C++ function.
bool may_be_inline(std::string_view function) {
  return function.starts_with("_Z") && !function.starts_with("_ZL") &&
         function.find("_GLOBAL__N_") == std::string_view::npos;
}

std::size_t stem_hash(const Symbol& symbol) {
  return std::hash<std::string_view>()({symbol.text, std::strcspn(symbol.text, ".@")});
}

/// The file of the static function that `symbol` is, or is a clone of. Empty if there is none, or it is not certain.
std::string_view defining_file(const Symbol& symbol, const std::vector<const Symbol*>& same_named) {
  const std::string_view function = without_clone_suffixes(symbol.name());
  const std::string_view file = symbol.source_file;
  if (file.empty() || function == symbol.name()) return file;
  bool may_be_shared = may_be_inline(function);
  for (const Symbol* other : same_named) {
    if (other->name() != function) continue;
    if (other->source_file == file) return file;
    may_be_shared = may_be_shared || *other->source_file == '\0';
  }
  return may_be_shared ? std::string_view{} : file;
}

}  // namespace

DuplicateNames::DuplicateNames(const SymbolTable& symbols) {
  by_stem_.reserve(symbols.all().size());
  for (const Symbol& symbol : symbols.all()) by_stem_.emplace_back(stem_hash(symbol), &symbol);
  std::ranges::sort(by_stem_);
}

std::vector<const Symbol*> DuplicateNames::with_name_of(const Symbol& symbol) const {
  const std::string_view function = without_clone_suffixes(symbol.name());
  const auto hash_of = [](const auto& entry) { return entry.first; };
  std::vector<const Symbol*> same_named;
  for (const auto& [hash, other] : std::ranges::equal_range(by_stem_, stem_hash(symbol), {}, hash_of)) {
    if (without_clone_suffixes(other->name()) == function) same_named.push_back(other);
  }
  return same_named;
}

std::string_view DuplicateNames::file_of(const Symbol& symbol) const {
  const std::vector<const Symbol*> same_named = with_name_of(symbol);
  const std::string_view file = defining_file(symbol, same_named);
  const auto is_another = [&](const Symbol* other) { return defining_file(*other, same_named) != file; };
  return !file.empty() && std::ranges::any_of(same_named, is_another) ? file : std::string_view{};
}

}  // namespace profrt::symbolize

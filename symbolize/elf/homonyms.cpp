#include "symbolize/elf/homonyms.h"

#include <algorithm>
#include <cstring>

#include "symbolize/schemes/clone_suffix.h"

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
std::string_view home_of(const Symbol& symbol, const std::vector<const Symbol*>& namesakes) {
  const std::string_view function = without_clone_suffixes(symbol.name());
  const std::string_view file = symbol.source_file;
  if (file.empty() || function == symbol.name()) return file;
  bool may_be_shared = may_be_inline(function);
  for (const Symbol* other : namesakes) {
    if (other->name() != function) continue;
    if (other->source_file == file) return file;
    may_be_shared = may_be_shared || *other->source_file == '\0';
  }
  return may_be_shared ? std::string_view{} : file;
}

}  // namespace

Homonyms::Homonyms(const SymbolTable& symbols) {
  by_stem_.reserve(symbols.all().size());
  for (const Symbol& symbol : symbols.all()) by_stem_.emplace_back(stem_hash(symbol), &symbol);
  std::ranges::sort(by_stem_);
}

std::vector<const Symbol*> Homonyms::namesakes_of(const Symbol& symbol) const {
  const std::string_view function = without_clone_suffixes(symbol.name());
  const auto hash_of = [](const auto& entry) { return entry.first; };
  std::vector<const Symbol*> namesakes;
  for (const auto& [hash, other] : std::ranges::equal_range(by_stem_, stem_hash(symbol), {}, hash_of)) {
    if (without_clone_suffixes(other->name()) == function) namesakes.push_back(other);
  }
  return namesakes;
}

std::string_view Homonyms::file_of(const Symbol& symbol) const {
  const std::vector<const Symbol*> namesakes = namesakes_of(symbol);
  const std::string_view home = home_of(symbol, namesakes);
  const auto is_another = [&](const Symbol* other) { return home_of(*other, namesakes) != home; };
  return !home.empty() && std::ranges::any_of(namesakes, is_another) ? home : std::string_view{};
}

}  // namespace profrt::symbolize

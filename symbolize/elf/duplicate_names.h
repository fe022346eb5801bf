#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "symbolize/elf/symbol_table.h"

namespace profrt::symbolize {

/// Tells static functions of one name apart by the source files that the symbol table lists them under.
class DuplicateNames {
 public:
  explicit DuplicateNames(const SymbolTable& symbols);

  /// Empty unless the module has another function of that name. A clone, such as `.cold`, has its function's file.
  [[nodiscard]] std::string_view file_of(const Symbol& symbol) const;

 private:
  /// All that have the name of `symbol`, but for clone suffixes.
  [[nodiscard]] std::vector<const Symbol*> with_name_of(const Symbol& symbol) const;

  /// Sorted by a hash that a function shares with its clones.
  std::vector<std::pair<std::size_t, const Symbol*>> by_stem_;
};

}  // namespace profrt::symbolize

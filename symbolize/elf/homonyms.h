#pragma once

#include <string_view>
#include <unordered_map>

#include "symbolize/elf/symbol_table.h"

namespace profrt::symbolize {

/// Tells static functions of one name apart by the source files that the symbol table lists them under.
class Homonyms {
 public:
  explicit Homonyms(const SymbolTable& symbols);

  /// Empty unless the module has another function of that name. A clone, such as `.cold`, has its function's file.
  [[nodiscard]] std::string_view file_of(const Symbol& symbol) const;

 private:
  [[nodiscard]] std::string_view home_of(const Symbol& symbol) const;

  std::unordered_multimap<std::string_view, const Symbol*> by_function_;  ///< By name without clone suffixes.
};

}  // namespace profrt::symbolize

#pragma once

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include "symbolize/debug/dwarf.h"

namespace profrt::symbolize {

/// Reads a function's names from its DIE. LLVM's own look-up gives no scopes for a function with no linkage name, which
/// is gcc's every static function and lambda, and does not follow references into dwz's supplementary file.
class DwarfNames {
 public:
  explicit DwarfNames(llvm::DWARFContext* supplement) : supplement_(supplement) {}

  /// All but the address's file and line.
  [[nodiscard]] DwarfFrame describe(llvm::DWARFDie function, int depth = 0) const;

 private:
  [[nodiscard]] llvm::DWARFDie origin_of(llvm::DWARFDie die) const;
  [[nodiscard]] std::string text_of(llvm::DWARFDie die, llvm::dwarf::Attribute attribute) const;
  [[nodiscard]] std::string scopes_of(llvm::DWARFDie die, const DwarfFrame& function, int depth) const;

  llvm::DWARFContext* supplement_;
};

}  // namespace profrt::symbolize

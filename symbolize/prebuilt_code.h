#pragma once

#include <cstdint>
#include <optional>

#include "symbolize/debug/dwarf.h"
#include "symbolize/elf/symbol_table.h"
#include "symbolize/elf/unwind_ranges.h"

namespace profrt::symbolize {

/// Tells the C library in a static program from the program's own code, which was compiled as `main` was.
class PrebuiltCode {
 public:
  /// `dwarf` may be null.
  PrebuiltCode(const ElfFile& program, const SymbolTable& symbols, DwarfReader* dwarf);

  [[nodiscard]] bool contains(std::uint64_t address, bool has_source) const;

 private:
  bool has_main_source_ = false;
  std::optional<UnwindRanges> ranges_;  ///< Only if they cover `main`.
};

}  // namespace profrt::symbolize

#include "symbolize/prebuilt_code.h"

#include <algorithm>

#include "symbolize/elf/platform.h"

namespace profrt::symbolize {

PrebuiltCode::PrebuiltCode(const ElfFile& program, const SymbolTable& symbols, DwarfReader* dwarf) {
  if (!loader_of(program).empty()) return;
  const auto main = std::ranges::find(symbols.all(), "main", &Symbol::name);
  if (main == symbols.all().end()) return;
  has_main_source_ = dwarf != nullptr && !dwarf->frames_at(main->address).empty();
  if (ranges_.emplace(program).covering(main->address) == nullptr) ranges_.reset();
}

bool PrebuiltCode::contains(std::uint64_t address, bool has_source) const {
  return !has_source && (has_main_source_ || (ranges_ && ranges_->covering(address) == nullptr));
}

}  // namespace profrt::symbolize

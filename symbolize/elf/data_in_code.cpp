#include "symbolize/elf/data_in_code.h"

#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {

DataInCode::DataInCode(std::span<const ElfFile* const> files) {
  for (const ElfFile* const file : files) {
    if (file->header().e_machine != EM_AARCH64) continue;
    const SymbolSection table = file->full_symbols();
    for_each_entry<Elf64_Sym>(table.entries, [&](const Elf64_Sym& entry, std::size_t) {
      if (entry.st_shndx >= file->sections().size() || !file->sections()[entry.st_shndx].is_code()) return;
      // Some linkers keep no `$x` at the start of a function.
      if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC) is_data_from_[entry.st_value] = false;
      if (ELF64_ST_TYPE(entry.st_info) != STT_NOTYPE) return;
      std::string_view name = string_at(table.names, entry.st_name);
      name = name.substr(0, name.find('.'));
      if (name == "$x") is_data_from_[entry.st_value] = false;
      if (name == "$d") is_data_from_.try_emplace(entry.st_value, true);
    });
  }
}

bool DataInCode::contains(std::uint64_t address) const {
  const auto next = is_data_from_.upper_bound(address);
  return next != is_data_from_.begin() && std::prev(next)->second;
}

}  // namespace profrt::symbolize

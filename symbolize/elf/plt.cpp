#include "symbolize/elf/plt.h"

#include "symbolize/elf/bytes.h"
#include "symbolize/elf/inferred_names.h"

namespace profrt::symbolize {

bool is_plt(const Section& section) {
  return section.name == ".plt" || section.name == ".iplt" || section.name.starts_with(".plt.");
}

Plt::Plt(const ElfFile& file, const SymbolTable& symbols) : cpu_(instruction_set_of(file.header().e_machine)) {
  if (cpu_ == nullptr) return;
  const SymbolSection imports = file.dynamic_symbols();
  for (const Section& section : file.sections()) {
    if (section.header.sh_type != SHT_RELA || (section.header.sh_flags & SHF_ALLOC) == 0) continue;
    const bool is_indexed = section.name == ".rela.plt";
    for_each_entry<Elf64_Rela>(section.bytes, [&](const Elf64_Rela& relocation, std::size_t) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      std::string_view name;
      if (type == cpu_->ifunc_relocation) {
        name = ifunc_name(symbols, relocation.r_addend);
      } else if (type == cpu_->jump_slot_relocation || type == cpu_->data_slot_relocation) {
        const auto symbol = read_at<Elf64_Sym>(imports.entries, ELF64_R_SYM(relocation.r_info) * sizeof(Elf64_Sym));
        if (symbol) name = string_at(imports.names, symbol->st_name);
      }
      if (!name.empty()) by_slot_[relocation.r_offset] = name;
      if (is_indexed) by_index_.push_back(name);
    });
  }
}

PltStub Plt::stub_at(const Section& section, std::uint64_t address) const {
  if (cpu_ == nullptr) return {section.header.sh_addr, {}};
  const StubCode stub = cpu_->stub_at({section.bytes, section.header.sh_addr}, address);
  if (stub.slot) {
    const auto found = by_slot_.find(*stub.slot);
    return {stub.start, found == by_slot_.end() ? std::string_view{} : found->second};
  }
  if (stub.relocation_index && *stub.relocation_index < by_index_.size())
    return {stub.start, by_index_[*stub.relocation_index]};
  // What is left is the header, through which a lazy stub's first call reaches the loader.
  const bool is_header = section.name == ".plt" && stub.start - section.header.sh_addr < 32 && !by_index_.empty();
  return is_header ? PltStub{section.header.sh_addr, "_dl_runtime_resolve"} : PltStub{stub.start, {}};
}

}  // namespace profrt::symbolize

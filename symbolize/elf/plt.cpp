#include "symbolize/elf/plt.h"

#include "symbolize/elf/bytes.h"
#include "symbolize/elf/inferred_names.h"
#include "symbolize/elf/x86_64.h"

namespace profrt::symbolize {
namespace {

/// Few linkers state it. A short stub is a six-byte jump and two bytes of padding.
std::uint64_t stub_size(const Section& section) {
  const bool is_short = section.bytes.starts_with("\xff\x25") && slice(section.bytes, 6, 1) != "\x68" &&
                        (section.bytes.size() == 8 || slice(section.bytes, 8, 2) == "\xff\x25");
  return is_short ? 8 : 16;
}

}  // namespace

bool is_plt(const Section& section) {
  return section.name == ".plt" || section.name == ".iplt" || section.name.starts_with(".plt.");
}

Plt::Plt(const ElfFile& file, const SymbolTable& symbols) {
  if (file.header().e_machine != EM_X86_64) return;
  const SymbolSection imports = file.dynamic_symbols();
  for (const Section& section : file.sections()) {
    if (section.header.sh_type != SHT_RELA || (section.header.sh_flags & SHF_ALLOC) == 0) continue;
    const bool is_indexed = section.name == ".rela.plt";
    for_each_entry<Elf64_Rela>(section.bytes, [&](const Elf64_Rela& relocation, std::size_t) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      std::string_view name;
      if (type == R_X86_64_IRELATIVE) {
        name = ifunc_name(symbols, relocation.r_addend);
      } else if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) {
        const auto symbol = read_at<Elf64_Sym>(imports.entries, ELF64_R_SYM(relocation.r_info) * sizeof(Elf64_Sym));
        if (symbol) name = string_at(imports.names, symbol->st_name);
      }
      if (!name.empty()) by_slot_[relocation.r_offset] = name;
      if (is_indexed) by_index_.push_back(name);
    });
  }
}

PltStub Plt::stub_at(const Section& section, std::uint64_t address) const {
  const std::uint64_t size = stub_size(section);
  const std::uint64_t offset = (address - section.header.sh_addr) / size * size;
  const x86_64::Code code{slice(section.bytes, offset, size), section.header.sh_addr + offset};
  if (const auto slot = x86_64::stub_slot(code)) {
    const auto found = by_slot_.find(*slot);
    return {code.address, found == by_slot_.end() ? std::string_view{} : found->second};
  }
  if (const auto index = x86_64::stub_relocation_index(code); index && *index < by_index_.size()) {
    return {code.address, by_index_[*index]};
  }
  // What is left is the header, through which a lazy stub's first call reaches the loader.
  const bool is_header = section.name == ".plt" && offset < 32 && !by_index_.empty();
  return is_header ? PltStub{section.header.sh_addr, "_dl_runtime_resolve"} : PltStub{code.address, {}};
}

}  // namespace profrt::symbolize

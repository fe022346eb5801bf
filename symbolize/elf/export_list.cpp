#include "symbolize/elf/export_list.h"

#include <cstring>

namespace profrt::symbolize {
namespace {

constexpr std::string_view section_name = ".profrt.exports";

template <typename T>
void append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

Elf64_Shdr section_of(std::uint32_t type, std::uint64_t offset, std::uint64_t size) {
  Elf64_Shdr section{};
  section.sh_type = type;
  section.sh_offset = offset;
  section.sh_size = size;
  return section;
}

}  // namespace

std::optional<ElfFile> make_export_list(const ModuleIdentity& module) {
  if (module.functions.empty()) return std::nullopt;
  std::string names = '\0' + std::string(section_name) + '\0';
  std::string symbols;
  for (const LoadedFunction& function : module.functions) {
    append(symbols, Elf64_Sym{static_cast<Elf64_Word>(names.size()), function.info, STV_DEFAULT, SHN_ABS,
                              function.address, function.size});
    (names += function.name) += '\0';
  }

  names.resize((names.size() / alignof(Elf64_Shdr) + 1) * alignof(Elf64_Shdr));

  constexpr Elf64_Half names_index = 2;
  Elf64_Ehdr header{};
  std::memcpy(header.e_ident, ELFMAG, SELFMAG);
  header.e_ident[EI_CLASS] = ELFCLASS64;
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_shoff = sizeof header + symbols.size() + names.size();
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = names_index + 1;
  header.e_shstrndx = names_index;
  Elf64_Shdr table = section_of(SHT_SYMTAB, sizeof header, symbols.size());
  table.sh_name = 1;
  table.sh_link = names_index;

  std::string bytes;
  append(bytes, header);
  (bytes += symbols) += names;
  append(bytes, Elf64_Shdr{});
  append(bytes, table);
  append(bytes, section_of(SHT_STRTAB, sizeof header + symbols.size(), names.size()));
  return ElfFile::parse(file_in_memory(module.path, std::move(bytes)));
}

bool is_export_list(const ElfFile& file) { return file.section(section_name) != nullptr; }

}  // namespace profrt::symbolize

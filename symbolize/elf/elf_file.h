#pragma once

#include <elf.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "symbolize/mapped_file.h"
#include "symbolize/sysroot.h"

namespace profrt::symbolize {

struct Section {
  std::string_view name;
  std::string_view bytes;  ///< Empty for the code and data of a separate debug file.
  Elf64_Shdr header{};

  [[nodiscard]] bool is_code() const { return (header.sh_flags & SHF_EXECINSTR) != 0; }
  [[nodiscard]] bool contains(std::uint64_t address) const { return address - header.sh_addr < header.sh_size; }
};

/// A table of symbols with what is needed to read it.
struct SymbolSection {
  std::string_view entries;
  std::string_view names;
  std::string_view versions;  ///< Only for exported symbols.
};

/// A 64-bit little-endian ELF file, read by LLVM Object. Whatever is damaged in it reads as absent.
class ElfFile {
 public:
  [[nodiscard]] static std::optional<ElfFile> parse(MappedFile file);

  /// On failure `cause` ends a sentence about the file.
  [[nodiscard]] static std::optional<ElfFile> open(const std::filesystem::path& path, std::string* cause = nullptr,
                                                   const Sysroot& sysroot = {});

  [[nodiscard]] const MappedFile& file() const { return file_; }
  [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }
  [[nodiscard]] const std::vector<Elf64_Phdr>& segments() const { return segments_; }
  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }

  [[nodiscard]] const Section* section(std::string_view name) const;
  [[nodiscard]] std::string_view section_bytes(std::string_view name) const;
  [[nodiscard]] const Section* code_section_at(std::uint64_t address) const;
  [[nodiscard]] const Elf64_Phdr* segment(std::uint32_t type) const;

  /// From a virtual address to the end of its segment.
  [[nodiscard]] std::string_view bytes_at(std::uint64_t address) const;

  [[nodiscard]] std::optional<std::string_view> note(std::string_view owner, std::uint32_t type) const;
  [[nodiscard]] std::string_view build_id() const { return note("GNU", NT_GNU_BUILD_ID).value_or(""); }
  [[nodiscard]] bool has_dwarf() const { return !section_bytes(".debug_info").empty(); }

  /// The whole file is there, as far as its section table tells.
  [[nodiscard]] bool is_whole() const { return header_.e_shoff == 0 || !sections_.empty(); }

  [[nodiscard]] std::optional<std::uint64_t> dynamic_value(std::int64_t tag) const;
  [[nodiscard]] std::vector<std::string_view> dynamic_strings(std::int64_t tag) const;

  [[nodiscard]] SymbolSection full_symbols() const { return symbols_of_type(SHT_SYMTAB); }
  [[nodiscard]] SymbolSection dynamic_symbols() const;

 private:
  ElfFile() = default;

  [[nodiscard]] std::string_view contents(const Elf64_Phdr& segment) const;
  [[nodiscard]] SymbolSection symbols_of_type(std::uint32_t type) const;
  [[nodiscard]] std::string_view dynamic_table(std::int64_t tag) const;
  [[nodiscard]] std::uint64_t count_dynamic_symbols() const;

  MappedFile file_;
  Elf64_Ehdr header_{};
  std::vector<Section> sections_;
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Dyn> dynamic_;
};

}  // namespace profrt::symbolize

#pragma once

#include <cstring>
#include <span>

#include "runtime/os/elf_image.h"
#include "runtime/os/file.h"

namespace profrt::os {

/// The .symtab of the main program's file, which the loader does not map. Empty if the program is stripped.
class ProgramSymbols {
 public:
  explicit ProgramSymbols(const ElfImage& program) noexcept {
    const File file("/proc/self/exe");
    const std::size_t size = status_of(file.descriptor()).value_or((struct stat){}).st_size;
    void* const pages = map_or_null(size, PROT_READ, MAP_PRIVATE, file.descriptor());
    if (pages == nullptr) return;
    file_ = {static_cast<const std::uint8_t*>(pages), size};
    const auto header = table<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr));
    if (header.empty()) return;
    // The file is the loader's if that was run by name.
    const auto segments = table<Elf64_Phdr>(header[0].e_phoff, program.segments.size_bytes());
    if (segments.empty() || std::memcmp(segments.data(), program.segments.data(), segments.size_bytes()) != 0) return;
    const auto sections = table<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
    for (const Elf64_Shdr& section : sections) {
      if (section.sh_type != SHT_SYMTAB || section.sh_link >= sections.size()) continue;
      names_ = table<char>(sections[section.sh_link].sh_offset, sections[section.sh_link].sh_size);
      if (!names_.empty() && names_.back() == '\0') symbols_ = table<Elf64_Sym>(section.sh_offset, section.sh_size);
      return;
    }
  }
  ~ProgramSymbols() {
    if (!file_.empty()) os::syscall(SYS_munmap, file_.data(), file_.size());
  }
  ProgramSymbols(const ProgramSymbols&) = delete;
  ProgramSymbols& operator=(const ProgramSymbols&) = delete;

  [[nodiscard]] std::span<const Elf64_Sym> all() const noexcept { return symbols_; }

  /// Empty unless it is a function that the program defines.
  [[nodiscard]] const char* function_name(const Elf64_Sym& symbol) const noexcept {
    const bool is_function = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
    return is_function && symbol.st_name < names_.size() ? &names_[symbol.st_name] : "";
  }

 private:
  /// Empty if it is not whole inside the file.
  template <typename T>
  [[nodiscard]] std::span<const T> table(std::uint64_t offset, std::uint64_t size) const noexcept {
    if (offset > file_.size() || size > file_.size() - offset || offset % alignof(T) != 0) return {};
    return {reinterpret_cast<const T*>(file_.data() + offset), size / sizeof(T)};
  }

  Bytes file_;
  std::span<const Elf64_Sym> symbols_;
  std::span<const char> names_;
};

}  // namespace profrt::os

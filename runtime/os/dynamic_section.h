#pragma once

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/arch/cpu.h"
#include "runtime/os/elf_image.h"

namespace profrt::os {

/// What a loaded object exports and imports. Signal-safe for as long as it stays mapped.
class DynamicSection {
 public:
  /// `entries` may be null.
  DynamicSection(std::uintptr_t bias, const Elf64_Dyn* entries) noexcept;
  explicit DynamicSection(const ElfImage& image) noexcept : DynamicSection(image.bias, entries_of(image)) {}

  /// Null if the image has none.
  [[nodiscard]] static const Elf64_Dyn* entries_of(const ElfImage& image) noexcept;

  /// The default version of a symbol that the object defines, or null.
  [[nodiscard]] void* find_symbol(std::string_view name) const noexcept;

  /// The whole table, with the symbols that it imports.
  [[nodiscard]] std::span<const Elf64_Sym> symbols() const noexcept {
    if (symbols_ == nullptr || (gnu_hash_ == nullptr && sysv_hash_ == nullptr)) return {};
    if (sysv_hash_ != nullptr) return {symbols_, sysv_hash_[1]};
    // The last symbol ends the chain of the highest bucket.
    const std::span buckets(gnu_hash_ + 4 + 2 * gnu_hash_[2], gnu_hash_[0]);
    const std::uint32_t first_hashed = gnu_hash_[1];
    std::uint32_t last = buckets.empty() ? 0 : std::ranges::max(buckets);
    if (last == 0) return {symbols_, first_hashed};
    while ((buckets.data()[buckets.size() + last - first_hashed] & 1) == 0) ++last;
    return {symbols_, last + 1};
  }

  /// Calls `visit(name, slot)` for each place that the loader may have filled with a symbol's address.
  template <typename Visit>
  void for_each_import(Visit visit) const noexcept {
    for (const std::span<const Elf64_Rela> table : {data_relocations_, plt_relocations_}) {
      for (const Elf64_Rela& relocation : table) {
        if (std::ranges::count(arch::import_relocations, ELF64_R_TYPE(relocation.r_info)) == 0) continue;
        visit(names_ + symbols_[ELF64_R_SYM(relocation.r_info)].st_name, bias_ + relocation.r_offset);
      }
    }
  }

 private:
  [[nodiscard]] bool defines(std::uint32_t index, std::string_view name) const noexcept;
  [[nodiscard]] std::uint32_t search_gnu(std::string_view name) const noexcept;
  [[nodiscard]] std::uint32_t search_sysv(std::string_view name) const noexcept;

  std::uintptr_t bias_;
  const Elf64_Sym* symbols_ = nullptr;
  const char* names_ = nullptr;
  const Elf64_Half* versions_ = nullptr;
  const std::uint32_t* gnu_hash_ = nullptr;
  const std::uint32_t* sysv_hash_ = nullptr;
  std::span<const Elf64_Rela> data_relocations_;
  std::span<const Elf64_Rela> plt_relocations_;
};

/// Stores an aligned word in the image, such as a slot of its GOT, even if that is read-only. False if it cannot.
bool overwrite(const ElfImage& image, std::uintptr_t place, std::uintptr_t word) noexcept;

}  // namespace profrt::os

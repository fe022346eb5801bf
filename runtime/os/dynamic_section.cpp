#include "runtime/os/dynamic_section.h"

#include <algorithm>

#include "runtime/os/unprotected.h"

namespace profrt::os {

DynamicSection::DynamicSection(std::uintptr_t bias, const Elf64_Dyn* entries) noexcept : bias_(bias) {
  const Elf64_Rela* data_table = nullptr;
  const Elf64_Rela* plt_table = nullptr;
  std::size_t data_size = 0;
  std::size_t plt_size = 0;
  for (const Elf64_Dyn* entry = entries; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    // Some loaders relocate these in place, where they can write. The tables lie near the entries, and the bias may
    // wrap around: gVisor's vDSO is linked for the top of the address space.
    const auto distance = [&](std::uintptr_t place) {
      const auto own = reinterpret_cast<std::uintptr_t>(entries);
      return std::max(place, own) - std::min(place, own);
    };
    const std::uintptr_t value = entry->d_un.d_ptr;
    const std::uintptr_t address = distance(value) < distance(value + bias) ? value : value + bias;
    if (entry->d_tag == DT_SYMTAB) symbols_ = reinterpret_cast<const Elf64_Sym*>(address);
    if (entry->d_tag == DT_STRTAB) names_ = reinterpret_cast<const char*>(address);
    if (entry->d_tag == DT_VERSYM) versions_ = reinterpret_cast<const Elf64_Half*>(address);
    if (entry->d_tag == DT_GNU_HASH) gnu_hash_ = reinterpret_cast<const std::uint32_t*>(address);
    if (entry->d_tag == DT_HASH) sysv_hash_ = reinterpret_cast<const std::uint32_t*>(address);
    if (entry->d_tag == DT_RELA) data_table = reinterpret_cast<const Elf64_Rela*>(address);
    if (entry->d_tag == DT_JMPREL) plt_table = reinterpret_cast<const Elf64_Rela*>(address);
    if (entry->d_tag == DT_RELASZ) data_size = entry->d_un.d_val;
    if (entry->d_tag == DT_PLTRELSZ) plt_size = entry->d_un.d_val;
  }
  data_relocations_ = {data_table, data_size / sizeof(Elf64_Rela)};
  plt_relocations_ = {plt_table, plt_size / sizeof(Elf64_Rela)};
}

const Elf64_Dyn* DynamicSection::entries_of(const ElfImage& image) noexcept {
  const Elf64_Phdr* segment = image.find_segment(PT_DYNAMIC);
  return segment != nullptr ? reinterpret_cast<const Elf64_Dyn*>(image.range_of(*segment).low) : nullptr;
}

void* DynamicSection::find_symbol(std::string_view name) const noexcept {
  if (symbols_ == nullptr || names_ == nullptr) return nullptr;
  const std::uint32_t index = gnu_hash_ != nullptr ? search_gnu(name) : sysv_hash_ != nullptr ? search_sysv(name) : 0;
  if (index == 0) return nullptr;
  const std::uintptr_t address = bias_ + symbols_[index].st_value;
  if (ELF64_ST_TYPE(symbols_[index].st_info) == STT_GNU_IFUNC) return arch::resolve_ifunc(address);
  return reinterpret_cast<void*>(address);
}

bool DynamicSection::defines(std::uint32_t index, std::string_view name) const noexcept {
  constexpr Elf64_Half old_version = 0x8000;
  return symbols_[index].st_shndx != SHN_UNDEF && (versions_ == nullptr || (versions_[index] & old_version) == 0) &&
         name == names_ + symbols_[index].st_name;
}

std::uint32_t DynamicSection::search_gnu(std::string_view name) const noexcept {
  std::uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);
  const std::uint32_t bucket_count = gnu_hash_[0];
  const std::uint32_t first_hashed = gnu_hash_[1];
  const std::uint32_t* buckets = gnu_hash_ + 4 + 2 * gnu_hash_[2];
  if (bucket_count == 0) return 0;
  for (std::uint32_t index = buckets[hash % bucket_count]; index != 0; ++index) {
    const std::uint32_t link = buckets[bucket_count + index - first_hashed];
    if ((link | 1) == (hash | 1) && defines(index, name)) return index;
    if ((link & 1) != 0) break;
  }
  return 0;
}

std::uint32_t DynamicSection::search_sysv(std::string_view name) const noexcept {
  std::uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4) + static_cast<unsigned char>(letter);
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  const std::uint32_t bucket_count = sysv_hash_[0];
  if (bucket_count == 0) return 0;
  std::uint32_t index = sysv_hash_[2 + hash % bucket_count];
  while (index != 0 && !defines(index, name)) index = sysv_hash_[2 + bucket_count + index];
  return index;
}

bool overwrite(const ElfImage& image, std::uintptr_t place, std::uintptr_t word) noexcept {
  const Unprotected unprotected(image, {place, place + sizeof word});
  if (unprotected) __atomic_store_n(reinterpret_cast<std::uintptr_t*>(place), word, __ATOMIC_RELEASE);
  return static_cast<bool>(unprotected);
}

}  // namespace profrt::os

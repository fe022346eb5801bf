#include "runtime/libc/loader.h"

#include <sys/auxv.h>

#include <cerrno>

extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;

namespace profrt::libc {
namespace {

/// An object's dynamic symbols.
class SymbolTable {
 public:
  SymbolTable(std::uintptr_t bias, const Elf64_Dyn* dynamic) noexcept : bias_(bias) {
    for (; dynamic != nullptr && dynamic->d_tag != DT_NULL; ++dynamic) {
      // The loader relocates these in place, except in read-only images such as the vDSO.
      const std::uintptr_t address = dynamic->d_un.d_ptr < bias ? dynamic->d_un.d_ptr + bias : dynamic->d_un.d_ptr;
      if (dynamic->d_tag == DT_SYMTAB) symbols_ = reinterpret_cast<const Elf64_Sym*>(address);
      if (dynamic->d_tag == DT_STRTAB) names_ = reinterpret_cast<const char*>(address);
      if (dynamic->d_tag == DT_VERSYM) versions_ = reinterpret_cast<const Elf64_Half*>(address);
      if (dynamic->d_tag == DT_GNU_HASH) gnu_hash_ = reinterpret_cast<const std::uint32_t*>(address);
      if (dynamic->d_tag == DT_HASH) sysv_hash_ = reinterpret_cast<const std::uint32_t*>(address);
    }
  }

  [[nodiscard]] void* find(std::string_view name) const noexcept {
    if (symbols_ == nullptr || names_ == nullptr) return nullptr;
    const std::uint32_t index = gnu_hash_ != nullptr ? search_gnu(name) : sysv_hash_ != nullptr ? search_sysv(name) : 0;
    if (index == 0) return nullptr;
    const std::uintptr_t address = bias_ + symbols_[index].st_value;
    if (ELF64_ST_TYPE(symbols_[index].st_info) == STT_GNU_IFUNC) return reinterpret_cast<void* (*)()>(address)();
    return reinterpret_cast<void*>(address);
  }

 private:
  [[nodiscard]] bool defines(std::uint32_t index, std::string_view name) const noexcept {
    constexpr Elf64_Half old_version = 0x8000;
    return symbols_[index].st_shndx != SHN_UNDEF && (versions_ == nullptr || (versions_[index] & old_version) == 0) &&
           name == names_ + symbols_[index].st_name;
  }

  [[nodiscard]] std::uint32_t search_gnu(std::string_view name) const noexcept {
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

  [[nodiscard]] std::uint32_t search_sysv(std::string_view name) const noexcept {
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

  std::uintptr_t bias_;
  const Elf64_Sym* symbols_ = nullptr;
  const char* names_ = nullptr;
  const Elf64_Half* versions_ = nullptr;
  const std::uint32_t* gnu_hash_ = nullptr;
  const std::uint32_t* sysv_hash_ = nullptr;
};

const Elf64_Dyn* dynamic_section(const os::ElfImage& image) noexcept {
  const Elf64_Phdr* segment = image.find_segment(PT_DYNAMIC);
  return segment != nullptr ? reinterpret_cast<const Elf64_Dyn*>(image.range_of(*segment).low) : nullptr;
}

os::ElfImage own_image() noexcept {
  return os::ElfImage::at(reinterpret_cast<std::uintptr_t>(&__ehdr_start)).value_or(os::ElfImage{});
}

const r_debug* loader_state() noexcept {
  const os::ElfImage program = main_image();
  if (program.find_segment(PT_INTERP) == nullptr) return nullptr;
  for (const Elf64_Dyn* entry = dynamic_section(program); entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_DEBUG) return reinterpret_cast<const r_debug*>(entry->d_un.d_ptr);
  }
  return nullptr;
}

}  // namespace

std::uintptr_t auxiliary_value(unsigned long type) noexcept {
  const int saved = errno;
  const std::uintptr_t value = getauxval(type);
  errno = saved;
  return value;
}

os::ElfImage main_image() noexcept {
  const std::uintptr_t headers = auxiliary_value(AT_PHDR);
  os::ElfImage image{0, {reinterpret_cast<const Elf64_Phdr*>(headers), auxiliary_value(AT_PHNUM)}};
  const Elf64_Phdr* own_place = image.find_segment(PT_PHDR);
  // Only a static program lacks this segment, and then the runtime is part of it.
  if (own_place == nullptr) return own_image();
  image.bias = headers - own_place->p_vaddr;
  return image;
}

std::optional<os::ElfImage> vdso_image() noexcept {
  const std::uintptr_t address = auxiliary_value(AT_SYSINFO_EHDR);
  return address != 0 ? os::ElfImage::at(address) : std::nullopt;
}

const link_map* first_object() noexcept {
  const r_debug* state = loader_state();
  return state != nullptr ? state->r_map : nullptr;
}

std::optional<os::ElfImage> image_of(const link_map& object) noexcept {
  if (object.l_prev == nullptr && &object == first_object()) return main_image();
  // A library that is linked at address 0, as all but prelinked ones are, has its header at its bias.
  const auto dynamic = reinterpret_cast<std::uintptr_t>(object.l_ld);
  if (object.l_addr == 0 || dynamic < object.l_addr || !os::is_readable(object.l_addr)) return std::nullopt;
  const auto image = os::ElfImage::at(object.l_addr);
  return image && image->bias == object.l_addr && dynamic_section(*image) == object.l_ld ? image : std::nullopt;
}

const link_map* own_object() noexcept {
  const Elf64_Dyn* dynamic = dynamic_section(own_image());
  const link_map* object = first_object();
  while (object != nullptr && object->l_ld != dynamic) object = object->l_next;
  return object;
}

bool is_initial_object(const link_map* object) noexcept {
  const r_debug* state = loader_state();
  // dlopen appends to the list, so whatever precedes the loader's own entry was there from the start.
  for (const link_map* initial = first_object(); initial != nullptr; initial = initial->l_next) {
    if (initial == object) return true;
    if (initial->l_addr == state->r_ldbase) break;
  }
  return false;
}

void* find_symbol_in(const os::ElfImage& image, std::string_view name) noexcept {
  return SymbolTable(image.bias, dynamic_section(image)).find(name);
}

void* find_symbol_in(const link_map& object, std::string_view name) noexcept {
  return SymbolTable(object.l_addr, object.l_ld).find(name);
}

void* find_initial_symbol(std::string_view name) noexcept {
  const r_debug* state = loader_state();
  for (const link_map* object = first_object(); object != nullptr; object = object->l_next) {
    if (void* address = find_symbol_in(*object, name)) return address;
    if (object->l_addr == state->r_ldbase) break;
  }
  return nullptr;
}

void* find_symbol(std::string_view name) noexcept {
  for (const link_map* object = first_object(); object != nullptr; object = object->l_next) {
    if (void* address = find_symbol_in(*object, name)) return address;
  }
  return nullptr;
}

void* find_next_symbol(std::string_view name) noexcept {
  const link_map* own = own_object();
  if (own == nullptr) return nullptr;
  for (const link_map* object = own->l_next; object != nullptr; object = object->l_next) {
    if (void* address = find_symbol_in(*object, name)) return address;
  }
  for (const link_map* object = own->l_prev; object != nullptr; object = object->l_prev) {
    if (void* address = find_symbol_in(*object, name)) return address;
  }
  return nullptr;
}

}  // namespace profrt::libc

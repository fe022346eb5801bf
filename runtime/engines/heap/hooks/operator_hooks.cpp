#include "runtime/engines/heap/hooks/operator_hooks.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/engines/heap/hooks/hook_notes.h"
#include "runtime/libc/loader.h"

namespace profrt::heap {
namespace {

constexpr std::size_t new_count = 8;
constexpr std::array<std::string_view, 20> operator_names = {"_Znwm",
                                                             "_Znam",
                                                             "_ZnwmRKSt9nothrow_t",
                                                             "_ZnamRKSt9nothrow_t",
                                                             "_ZnwmSt11align_val_t",
                                                             "_ZnamSt11align_val_t",
                                                             "_ZnwmSt11align_val_tRKSt9nothrow_t",
                                                             "_ZnamSt11align_val_tRKSt9nothrow_t",
                                                             "_ZdlPv",
                                                             "_ZdaPv",
                                                             "_ZdlPvm",
                                                             "_ZdaPvm",
                                                             "_ZdlPvRKSt9nothrow_t",
                                                             "_ZdaPvRKSt9nothrow_t",
                                                             "_ZdlPvSt11align_val_t",
                                                             "_ZdaPvSt11align_val_t",
                                                             "_ZdlPvmSt11align_val_t",
                                                             "_ZdaPvmSt11align_val_t",
                                                             "_ZdlPvSt11align_val_tRKSt9nothrow_t",
                                                             "_ZdaPvSt11align_val_tRKSt9nothrow_t"};

/// Every operator takes at most three words, and ignores any more. Exceptions pass through the hooks.
using Operator = void* (*)(std::uintptr_t, std::uintptr_t, std::uintptr_t);
constinit std::array<Operator, operator_names.size()> originals{};

template <std::size_t Index>
void* hook(std::uintptr_t first, std::uintptr_t second, std::uintptr_t third) {
  if (Index >= new_count) note_free(reinterpret_cast<void*>(first));
  if (Index >= new_count || !is_on()) return originals[Index](first, second, third);
  hook_thread.last_block = nullptr;
  void* const block = originals[Index](first, second, third);
  // On its slow path the allocator may have gone through malloc, or another operator.
  return block == hook_thread.last_block ? block : note_allocation(block, first);
}

constexpr auto hooks = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array<Operator, sizeof...(Index)>{hook<Index>...};
}(std::make_index_sequence<operator_names.size()>());

void overwrite(const os::ElfImage& image, std::uintptr_t slot, Operator value) noexcept {
  const Elf64_Phdr* relro = image.find_segment(PT_GNU_RELRO);
  const std::uintptr_t page = os::round_down(slot, arch::page_size);
  const bool is_protected = relro != nullptr && page >= os::round_down(image.range_of(*relro).low, arch::page_size) &&
                            page < os::round_down(image.range_of(*relro).high, arch::page_size);
  if (is_protected && os::syscall(SYS_mprotect, page, arch::page_size, PROT_READ | PROT_WRITE) != 0) return;
  __atomic_store_n(reinterpret_cast<Operator*>(slot), value, __ATOMIC_RELEASE);
  if (is_protected) os::syscall(SYS_mprotect, page, arch::page_size, PROT_READ);
}

void redirect(const link_map& object, const os::ElfImage& image) noexcept {
  std::array<std::uintptr_t, DT_JMPREL + 1> entries{};
  for (const Elf64_Dyn* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag >= 0 && entry->d_tag <= DT_JMPREL) entries[entry->d_tag] = entry->d_un.d_val;
  }
  const auto address = [&](int tag) { return entries[tag] < image.bias ? entries[tag] + image.bias : entries[tag]; };
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(address(DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(address(DT_STRTAB));

  for (const auto& [table, size] : {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)}) {
    for (const Elf64_Rela& relocation :
         std::span(reinterpret_cast<const Elf64_Rela*>(address(table)), entries[size] / sizeof(Elf64_Rela))) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (names[symbol.st_name] != '_') continue;
      const std::size_t index =
          std::ranges::find(operator_names, std::string_view(names + symbol.st_name)) - operator_names.begin();
      if (index < originals.size() && originals[index] != nullptr)
        overwrite(image, image.bias + relocation.r_offset, hooks[index]);
    }
  }
}

template <typename Visit>
void for_each_image(Visit visit) noexcept {
  for (const link_map* object = libc::first_object(); object != nullptr; object = object->l_next) {
    if (const std::optional<os::ElfImage> image = libc::image_of(*object)) visit(*object, *image);
  }
}

}  // namespace

void hook_allocators_operators() noexcept {
  const auto next_malloc = reinterpret_cast<std::uintptr_t>(libc::find_next_symbol("malloc"));
  bool has_operators = false;
  for_each_image([&](const link_map& object, const os::ElfImage& image) {
    if (!image.extent().contains(next_malloc)) return;
    for (std::size_t index = 0; index < originals.size(); ++index) {
      void* const own = libc::find_symbol_in(object, operator_names[index]);
      if (own == nullptr || own != libc::find_symbol(operator_names[index])) continue;
      originals[index] = reinterpret_cast<Operator>(own);
      has_operators = true;
    }
  });
  if (has_operators) for_each_image(redirect);
}

}  // namespace profrt::heap

#include "runtime/engines/heap/hooks/imports.h"

#include "runtime/libc/loader.h"
#include "runtime/os/dynamic_section.h"

namespace profrt::heap {

bool redirect_imports(Allocator& allocator) noexcept {
  const std::span definitions = allocator.definitions();
  for (Allocator::Definition& definition : definitions) {
    definition.hook = hook_for(allocator.target_of(definition, definition.address));
    if (definition.hook == 0) return false;
  }
  const os::ElfImage& library = allocator.image();
  const os::AddressRange extent = library.extent();
  // Going by address takes in every alias and version of a function.
  const auto hook_at = [&](std::uintptr_t address) -> std::uintptr_t {
    if (!extent.contains(address)) return 0;
    const auto found = std::ranges::find(definitions, address, &Allocator::Definition::address);
    return found != definitions.end() ? found->hook : 0;
  };

  for (const Elf64_Sym& symbol : os::DynamicSection(library).symbols()) {
    const bool is_function = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
    const std::uintptr_t hook = is_function ? hook_at(library.bias + symbol.st_value) : 0;
    if (hook != 0 && !os::overwrite(library, reinterpret_cast<std::uintptr_t>(&symbol.st_value), hook - library.bias))
      return false;
  }

  bool is_whole = true;
  libc::for_each_object([&](const libc::LoadedObject& object) {
    const auto redirect = [&](std::uintptr_t slot) {
      const std::uintptr_t hook = slot % alignof(std::uintptr_t) == 0 ? hook_at(os::peek(slot)) : 0;
      if (hook != 0) is_whole &= os::overwrite(object.image, slot, hook);
    };
    os::DynamicSection(object.image).for_each_import([&](const char*, std::uintptr_t slot) { redirect(slot); });
    // The loader looks the allocator up for itself, and keeps the answers among its read-only data. Thread-local
    // storage comes from there.
    const Elf64_Phdr* const read_only = object.image.find_segment(PT_GNU_RELRO);
    if (read_only == nullptr || object.image.extent().low != libc::auxiliary_value(AT_BASE)) return;
    const os::AddressRange slots = object.image.range_of(*read_only);
    for (std::uintptr_t slot = slots.low; slot + sizeof slot <= slots.high; slot += sizeof slot) redirect(slot);
  });
  return is_whole;
}

}  // namespace profrt::heap

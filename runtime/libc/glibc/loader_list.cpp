#include "runtime/libc/glibc/loader_list.h"

#include <atomic>

#include "runtime/libc/loader.h"
#include "runtime/os/dynamic_section.h"

namespace profrt::libc {

const r_debug* loader_state() noexcept {
  const os::ElfImage program = main_image();
  if (program.find_segment(PT_INTERP) == nullptr) return nullptr;
  const Elf64_Dyn* entry = os::DynamicSection::entries_of(program);
  for (; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_DEBUG) return reinterpret_cast<const r_debug*>(entry->d_un.d_ptr);
  }
  return nullptr;
}

const link_map* first_object() noexcept {
  const r_debug* state = loader_state();
  return state != nullptr ? state->r_map : nullptr;
}

/// dlopen appends to the list, so whatever precedes the loader or libc was there from the start.
const link_map* last_permanent_object() noexcept {
  static constinit std::atomic<const link_map*> known{nullptr};
  if (const link_map* last = known.load(std::memory_order_relaxed)) return last;
  const r_debug* state = loader_state();
  bool has_loader = false;
  bool has_libc = false;
  const link_map* last = nullptr;
  for (const link_map* object = first_object(); object != nullptr; object = object->l_next) {
    const bool is_loader = object->l_addr == state->r_ldbase;
    const bool is_libc = find_symbol_in(*object, "gnu_get_libc_version") != nullptr;
    if (is_loader || is_libc) last = object;
    has_loader |= is_loader;
    has_libc |= is_libc;
    if (has_loader && has_libc) {
      known.store(last, std::memory_order_relaxed);
      break;
    }
  }
  return last;
}

std::optional<os::ElfImage> image_of(const link_map& object) noexcept {
  if (object.l_prev == nullptr && &object == first_object()) return main_image();
  // A library that is linked at address 0, as all but prelinked ones are, has its header at its bias.
  const std::uintptr_t bias = object.l_addr;
  const Elf64_Dyn* const dynamic = object.l_ld;
  if (bias == 0 || reinterpret_cast<std::uintptr_t>(dynamic) < bias || !os::is_readable(bias)) return std::nullopt;
  const auto image = os::ElfImage::at(bias);
  return image && image->bias == bias && os::DynamicSection::entries_of(*image) == dynamic ? image : std::nullopt;
}

void* find_symbol_in(const link_map& object, std::string_view name) noexcept {
  return os::DynamicSection(object.l_addr, object.l_ld).find_symbol(name);
}

}  // namespace profrt::libc

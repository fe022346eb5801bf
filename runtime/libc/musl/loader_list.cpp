#include "runtime/libc/musl/loader_list.h"

#include <atomic>

#include "runtime/libc/loader.h"
#include "runtime/os/dynamic_section.h"

/// Unlike DT_DEBUG, this is also to be found when the loader was run as a command.
extern "C" [[gnu::weak, gnu::visibility("default")]] r_debug* const _dl_debug_addr;

namespace profrt::libc {
namespace {

const r_debug* loader_state() noexcept { return &_dl_debug_addr != nullptr ? _dl_debug_addr : nullptr; }

const link_map* next_of(const link_map* object) noexcept { return __atomic_load_n(&object->l_next, __ATOMIC_ACQUIRE); }

bool is_loader_idle() noexcept {
  return __atomic_load_n(&loader_state()->r_state, __ATOMIC_ACQUIRE) == r_debug::RT_CONSISTENT;
}

/// The object after a settled one, if that is settled too. One dlopen may fail and the next put another object at the
/// same address, so it takes a second look.
const link_map* settled_after(const link_map* object) noexcept {
  const link_map* const next = next_of(object);
  const auto stays = [&] { return is_loader_idle() && next_of(object) == next; };
  return next != nullptr && stays() && stays() ? next : nullptr;
}

}  // namespace

const link_map* first_object() noexcept {
  const r_debug* const state = loader_state();
  return state != nullptr ? state->r_map : nullptr;
}

const link_map* libc_object() noexcept {
  return find_object(nullptr, [](const link_map& object) { return object.l_addr == loader_state()->r_ldbase; });
}

/// The loader lists the vDSO after all the program's libraries.
const link_map* last_permanent_object() noexcept {
  static constinit std::atomic<const link_map*> known{nullptr};
  const link_map* last = known.load(std::memory_order_relaxed);
  if (last != nullptr || first_object() == nullptr) return last;
  if (const std::optional<os::ElfImage> vdso = vdso_image()) {
    const Elf64_Dyn* const dynamic = os::DynamicSection::entries_of(*vdso);
    last = find_object(nullptr, [&](const link_map& object) { return object.l_ld == dynamic; });
  }
  if (last == nullptr) last = libc_object();
  known.store(last, std::memory_order_relaxed);
  return last;
}

const link_map* last_settled_object() noexcept {
  // Two threads may store in either order, which only makes the next call look again.
  static constinit std::atomic<const link_map*> known{nullptr};
  const link_map* last = known.load(std::memory_order_acquire);
  if (last == nullptr) last = last_permanent_object();
  if (last == nullptr) return nullptr;
  while (const link_map* const next = settled_after(last)) known.store(last = next, std::memory_order_release);
  return last;
}

void* find_symbol_in(const link_map& object, std::string_view name) noexcept {
  return os::DynamicSection(object.l_addr, object.l_ld).find_symbol(name);
}

}  // namespace profrt::libc

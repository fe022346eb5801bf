#include "runtime/engines/heap/hooks/detours.h"

#include "runtime/arch/detour.h"
#include "runtime/os/unprotected.h"

namespace profrt::heap {
namespace {

using Definition = Allocator::Definition;

/// The pages of each allocator that has detours. They stay for good.
constinit std::array<os::AddressRange, 16> detour_pages{};

/// A compiler may keep values in scratch registers across a call of a function whose code it sees. The known allocators
/// all call into other files, which rules that out.
arch::KeptRegisters registers_to_keep(const Allocator& allocator, const Definition& definition) noexcept {
  if (allocator.has(Family::known) || allocator.has(Family::frees_inline)) return arch::KeptRegisters::as_for_any_call;
  const bool has_result = definition.function->signature.kind != Kind::free;
  return has_result ? arch::KeptRegisters::all_but_result : arch::KeptRegisters::all;
}

Detoured add_detours_in(Allocator& allocator, os::AddressRange pages) noexcept {
  const std::span definitions = allocator.definitions();
  const auto detour_of = [&](const Definition& definition) {
    return arch::Detour(definition.address, pages.low + (&definition - definitions.data()) * arch::Detour::size,
                        registers_to_keep(allocator, definition));
  };

  // Nothing of the program's changes until all else has worked.
  Detoured outcome = Detoured::all;
  os::AddressRange entries{UINTPTR_MAX, 0};
  for (Definition& definition : definitions) {
    const os::AddressRange text = allocator.image().segment_around(definition.address, PF_X | PF_R);
    definition.hook = detour_of(definition).copy_entry(text) ? definition.address : 0;
    entries = {std::min(entries.low, definition.address), std::max(entries.high, definition.address + arch::jump_size)};
    if (definition.function->signature.kind == Kind::usable_size) continue;
    if (definition.hook == 0 && !definition.function->signature.only_allocates()) return Detoured::none;
    if (definition.hook == 0) outcome = Detoured::some;
  }
  const os::Unprotected unprotected(allocator.image(), entries);
  if (!unprotected) return Detoured::none;
  for (Definition& definition : definitions) {
    if (definition.hook == 0) continue;
    const arch::Detour detour = detour_of(definition);
    Target target = allocator.target_of(definition, detour.original());
    if (registers_to_keep(allocator, definition) != arch::KeptRegisters::as_for_any_call) ++target.own_frames;
    definition.hook = hook_for(target);
    if (definition.hook == 0) return Detoured::none;
    detour.lead_to(definition.hook);
  }
  if (os::syscall(SYS_mprotect, pages.low, pages.high - pages.low, PROT_READ | PROT_EXEC) != 0) return Detoured::none;
  for (const Definition& definition : definitions) {
    if (definition.hook != 0) detour_of(definition).open();
  }
  return outcome;
}

}  // namespace

Detoured add_detours(Allocator& allocator, void (*name_code)(os::AddressRange) noexcept) noexcept {
  auto* const listed = std::ranges::find_if(detour_pages, &os::AddressRange::empty);
  const std::size_t size = os::round_up(allocator.definitions().size() * arch::Detour::size, os::page_size());
  const os::AddressRange pages =
      listed != detour_pages.end() ? arch::map_room_near(allocator.image(), size) : os::AddressRange{};
  if (pages.empty()) return Detoured::none;
  const Detoured outcome = add_detours_in(allocator, pages);
  if (outcome == Detoured::none) {
    os::syscall(SYS_munmap, pages.low, size);
  } else {
    name_code(*listed = pages);
  }
  return outcome;
}

bool has_detours(Allocator& allocator) noexcept {
  return std::ranges::any_of(allocator.definitions(), [&](const Definition& definition) {
    if (!allocator.image().segment_around(definition.address, PF_R).contains(definition.address, arch::jump_size))
      return false;
    const std::uintptr_t target = arch::Detour::target_of(definition.address);
    return std::ranges::any_of(detour_pages, [&](os::AddressRange pages) { return pages.contains(target); });
  });
}

}  // namespace profrt::heap

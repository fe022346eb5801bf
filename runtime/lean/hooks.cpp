#include "runtime/lean/hooks.h"

#include "runtime/arch/detour.h"
#include "runtime/libc/loader.h"
#include "runtime/os/unprotected.h"

namespace profrt::lean {

os::AddressRange install(std::span<const Hook> hooks) noexcept {
  os::ElfImage image = libc::main_image();
  libc::for_each_object([&](const libc::LoadedObject& object) {
    if (object.image.extent().contains(*hooks.front().address)) image = object.image;
  });
  const os::AddressRange page = arch::map_room_near(image, os::page_size());
  if (page.empty()) return {};
  // Each of them calls into other files, so no caller keeps a value in a scratch register.
  const auto detour_of = [&](const Hook& hook) {
    return arch::Detour(*hook.address, page.low + (&hook - hooks.data()) * arch::Detour::size,
                        arch::KeptRegisters::as_for_any_call);
  };

  bool is_ready = true;
  os::AddressRange entries{UINTPTR_MAX, 0};
  for (const Hook& hook : hooks) {
    if (*hook.address == 0) continue;
    is_ready &= detour_of(hook).copy_entry(image.segment_around(*hook.address, PF_X | PF_R));
    detour_of(hook).lead_to(hook.replacement);
    entries = {std::min(entries.low, *hook.address), std::max(entries.high, *hook.address + arch::jump_size)};
  }
  if (is_ready && os::syscall(SYS_mprotect, page.low, page.high - page.low, PROT_READ | PROT_EXEC) == 0) {
    if (const os::Unprotected unprotected{image, entries}) {
      for (const Hook& hook : hooks) {
        if (*hook.address == 0) continue;
        const arch::Detour detour = detour_of(hook);
        *hook.address = detour.original();
        detour.open();
      }
      return page;
    }
  }
  os::syscall(SYS_munmap, page.low, page.high - page.low);
  return {};
}

}  // namespace profrt::lean

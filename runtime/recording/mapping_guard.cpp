#include "runtime/recording/mapping_guard.h"

#include <array>

namespace profrt::recording {
namespace {

/// A recording needs two. The rest is for those that had to be abandoned.
constinit std::array<MappingGuard::Slot, 16> slots{};

}  // namespace

void MappingGuard::watch(os::AddressRange mapping) noexcept {
  for (Slot& slot : slots) {
    if (std::uintptr_t free = 0; !slot.low.compare_exchange_strong(free, mapping.low)) continue;
    slot.has_faulted = false;
    slot.high = mapping.high;
    slot_ = &slot;
    return;
  }
}

void MappingGuard::shrink(std::uintptr_t end) noexcept {
  if (slot_ != nullptr) slot_->high = end;
}

void MappingGuard::forget() noexcept {
  if (slot_ == nullptr) return;
  slot_->high = 0;
  slot_->low = 0;
  slot_ = nullptr;
}

bool recover_from_fault(std::uintptr_t address) noexcept {
  for (MappingGuard::Slot& slot : slots) {
    const os::AddressRange mapping{slot.low.load(), slot.high.load()};
    if (mapping.low == 0 || !mapping.contains(address)) continue;
    slot.has_faulted = true;
    // Page by page, since private memory of the whole mapping's size could be more than the process may have.
    return os::syscall(SYS_mmap, os::round_down(address, os::page_size()), os::page_size(), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) >= 0;
  }
  return false;
}

}  // namespace profrt::recording

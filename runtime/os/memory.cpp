#include "runtime/os/memory.h"

#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace profrt::os {
namespace {

constexpr std::size_t smallest_listed = 64 << 10;

struct Listed {
  std::atomic<std::uintptr_t> low;
  std::atomic<std::size_t> size;
};

constinit std::array<Listed, 256> listed{};
constinit std::atomic<bool> is_new_memory_locked{false};

/// Puts `low` in place of `before`.
void relist(std::uintptr_t before, std::uintptr_t low, std::size_t size) noexcept {
  for (Listed& each : listed) {
    if (each.low.load(std::memory_order_relaxed) != before) continue;
    if (low == 0) each.size = 0;
    if (std::uintptr_t expected = before; !each.low.compare_exchange_strong(expected, low)) continue;
    if (low != 0) each.size = size;
    return;
  }
}

}  // namespace

std::uintptr_t page_size() noexcept {
  static constinit std::atomic<std::uintptr_t> known{0};
  std::uintptr_t size = known.load(std::memory_order_relaxed);
  if (size == 0) known.store(size = getauxval(AT_PAGESZ), std::memory_order_relaxed);
  return size;
}

void* allocate(std::size_t size) noexcept {
  constexpr int read_write = PROT_READ | PROT_WRITE;
  // The kernel fills a locked mapping only if it can be touched.
  const bool is_locked = is_new_memory_locked.load(std::memory_order_relaxed) && may_call(SYS_munlock) &&
                         may_call(SYS_mprotect, nullptr, size, read_write);
  void* const pages =
      map_or_null(size, is_locked ? PROT_NONE : read_write, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  if (pages == nullptr) return nullptr;
  if (is_locked &&
      (os::syscall(SYS_munlock, pages, size) != 0 || os::syscall(SYS_mprotect, pages, size, read_write) != 0)) {
    os::syscall(SYS_munmap, pages, size);
    return nullptr;
  }
  constexpr std::size_t smallest_huge_page = 2 << 20;
  if (size >= smallest_huge_page) os::syscall(SYS_madvise, pages, size, MADV_NOHUGEPAGE);
  if (size >= smallest_listed) relist(0, reinterpret_cast<std::uintptr_t>(pages), size);
  return pages;
}

void release(void* pages, std::size_t size) noexcept {
  if (pages == nullptr) return;
  if (size >= smallest_listed) relist(reinterpret_cast<std::uintptr_t>(pages), 0, 0);
  os::syscall(SYS_munmap, pages, size);
}

AddressRange first_own_mapping_in(AddressRange range) noexcept {
  AddressRange first{range.high, range.high};
  for (const Listed& each : listed) {
    const std::uintptr_t low = each.low;
    const AddressRange part{std::max(low, range.low), std::min(round_up(low + each.size, page_size()), range.high)};
    if (low != 0 && !part.empty() && part.low < first.low) first = part;
  }
  return first;
}

void note_that_new_memory_is_locked() noexcept { is_new_memory_locked = true; }

}  // namespace profrt::os

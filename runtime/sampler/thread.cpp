#include "runtime/sampler/thread.h"

#include <new>

namespace profrt::sampler {
namespace {

Thread* map_thread() noexcept {
  constexpr std::size_t below = arch::page_size + Thread::own_stack_size;
  auto* block = static_cast<char*>(os::allocate(below + sizeof(Thread)));
  if (block == nullptr) return nullptr;
  os::syscall(SYS_mprotect, block, arch::page_size, PROT_NONE);
  return reinterpret_cast<Thread*>(block + below);
}

}  // namespace

Thread* ThreadTable::acquire() noexcept {
  for (Slot& slot : slots_) {
    if (slot.is_taken.load(std::memory_order_relaxed) || slot.is_taken.exchange(true, std::memory_order_acquire))
      continue;
    if (slot.memory == nullptr) slot.memory = map_thread();
    if (slot.memory == nullptr) {
      slot.is_taken.store(false, std::memory_order_release);
      return nullptr;
    }
    auto* thread = new (slot.memory) Thread;
    thread->slot = static_cast<std::size_t>(&slot - slots_.data());
    thread->label.number = ++last_number_;
    ++count_;
    for (std::size_t used = ever_used_;
         used <= thread->slot && !ever_used_.compare_exchange_weak(used, thread->slot + 1);) {
    }
    return thread;
  }
  return nullptr;
}

void ThreadTable::release(Thread& thread, bool is_reusable) noexcept {
  Slot& slot = slots_[thread.slot];
  const os::TryLock no_visitor(slot.is_visited, UINT64_MAX);
  slot.is_running = false;
  --count_;
  if (!is_reusable) return;
  thread.~Thread();
  slot.is_taken.store(false, std::memory_order_release);
}

void ThreadTable::keep_only(Thread* survivor) noexcept {
  // Any of them, and what a visitor kept for the survivor, may have been in the middle of a change. So their buffers
  // are left, not freed.
  for (Slot& slot : std::span(slots_.data(), ever_used_.load())) {
    slot.is_visited = false;
    if (survivor == nullptr || slot.memory != survivor) slot.is_taken = slot.is_running = false;
  }
  if (survivor != nullptr) survivor->extras.abandon();
  count_ = survivor != nullptr ? 1 : 0;
}

}  // namespace profrt::sampler

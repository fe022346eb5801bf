#include "runtime/sampler/thread.h"

#include <new>

namespace profrt::sampler {
namespace {

Thread* map_thread() noexcept {
  constexpr std::size_t below = arch::page_size + Thread::own_stack_size;
  auto* block = static_cast<char*>(sys::allocate(below + sizeof(Thread)));
  if (block == nullptr) return nullptr;
  arch::syscall(SYS_mprotect, block, arch::page_size, PROT_NONE);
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
    return thread;
  }
  return nullptr;
}

void ThreadTable::release(Thread& thread) noexcept {
  Slot& slot = slots_[thread.slot];
  thread.~Thread();
  slot.is_taken.store(false, std::memory_order_release);
}

void ThreadTable::keep_only(const Thread* survivor) noexcept {
  // The others may have been in the middle of anything, so their buffers are left, not freed.
  for (Slot& slot : slots_) {
    if (slot.is_taken.load(std::memory_order_relaxed) && (survivor == nullptr || slot.memory != survivor))
      slot.is_taken = false;
  }
}

}  // namespace profrt::sampler

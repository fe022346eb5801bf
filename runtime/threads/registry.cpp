#include "runtime/threads/registry.h"

#include <new>
#include <utility>

namespace profrt::threads {
namespace {

/// The memory of so many threads waits for the next to start. That of the rest is given back.
constexpr std::size_t cached_threads = 256;
/// A guard page takes two of the mappings that the host needs for threads of its own. Without one, neighbours merge.
constexpr std::size_t guarded_threads = 1024;

std::size_t bytes_below_thread() noexcept { return os::page_size() + Thread::own_stack_size; }

Thread* map_thread(std::size_t index) noexcept {
  auto* block = static_cast<char*>(os::allocate(bytes_below_thread() + sizeof(Thread)));
  if (block == nullptr) return nullptr;
  if (index < guarded_threads) {
    os::syscall(SYS_mprotect, block, os::page_size(), PROT_NONE);
  } else {
    os::syscall(SYS_madvise, block, bytes_below_thread() + sizeof(Thread), MADV_NOHUGEPAGE);
  }
  return reinterpret_cast<Thread*>(block + bytes_below_thread());
}

void unmap_thread(Thread* thread) noexcept {
  os::release(reinterpret_cast<char*>(thread) - bytes_below_thread(), bytes_below_thread() + sizeof(Thread));
}

}  // namespace

Registry::Segment* Registry::map_segment(std::size_t number) noexcept {
  auto* const mapped = static_cast<Segment*>(os::allocate(sizeof(Segment)));
  Segment* other = nullptr;
  if (segments_[number].compare_exchange_strong(other, mapped)) return mapped;
  os::release(mapped, sizeof(Segment));
  return other;
}

Entry* Registry::add(bool may_grow) noexcept {
  for (std::size_t number = 0; number < segment_count; ++number) {
    Segment* part = segment(number);
    if (part == nullptr && may_grow) part = map_segment(number);
    if (part == nullptr) return nullptr;
    for (std::size_t word = 0; word < part->taken.size(); ++word) {
      for (std::uint64_t taken = part->taken[word].load(std::memory_order_relaxed); ~taken != 0;) {
        if (!part->taken[word].compare_exchange_weak(taken, taken | (taken + 1), std::memory_order_acquire)) continue;
        const std::size_t place = 64 * word + __builtin_ctzll(~taken);
        const std::size_t index = number * entries_in_a_segment + place;
        for (std::size_t used = ever_used_; used <= index && !ever_used_.compare_exchange_weak(used, index + 1);) {
        }
        ++count_;
        Entry& entry = part->entries[place];
        entry.index = static_cast<std::uint32_t>(index);
        entry.thread_class = 0;
        return &entry;
      }
    }
  }
  return nullptr;
}

void Registry::mark_free(std::size_t index) noexcept {
  const std::size_t place = index % entries_in_a_segment;
  segment(index / entries_in_a_segment)->taken[place / 64].fetch_and(~(std::uint64_t{1} << place % 64));
}

void Registry::remove(Entry& entry, bool is_reusable) noexcept {
  entry.tid = 0;
  entry.local = nullptr;
  const bool had_thread = std::exchange(entry.has_thread, false);
  if (!is_reusable) entry.memory = nullptr;
  if (had_thread && entry.memory != nullptr && entry.index >= cached_threads)
    unmap_thread(std::exchange(entry.memory, nullptr));
  --count_;
  mark_free(entry.index);
}

Thread* Registry::thread_of(Entry& entry) noexcept {
  if (entry.has_thread) return entry.memory;
  if (entry.memory == nullptr) entry.memory = map_thread(entry.index);
  if (entry.memory == nullptr) return nullptr;
  auto* const thread = new (entry.memory) Thread;
  thread->index = entry.index;
  thread->info.number = ++last_number_;
  thread->info.thread_class = entry.thread_class;
  entry.has_thread = true;
  return thread;
}

void Registry::keep_only(Entry* survivor) noexcept {
  // Any of them may have been in the middle of a change, so what their engines had is left, not freed.
  for (std::size_t index = 0; index < ever_used_; ++index) {
    Entry& entry = segment(index / entries_in_a_segment)->entries[index % entries_in_a_segment];
    entry.is_locked.store(false, std::memory_order_relaxed);
    if (&entry == survivor) continue;
    entry.has_thread = false;
    entry.tid.store(0, std::memory_order_relaxed);
    entry.local.store(nullptr, std::memory_order_relaxed);
    mark_free(index);
  }
  count_ = survivor != nullptr ? 1 : 0;
}

}  // namespace profrt::threads

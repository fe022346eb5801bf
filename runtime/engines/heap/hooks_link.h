#pragma once

// What the allocator hooks of -lprofrt-heap share with the runtime. They are separate objects that name none of each
// other's symbols: the runtime finds the hooks through an ELF note, so the two may be in different modules.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/os/memory.h"

namespace profrt::heap {

inline constexpr std::uint32_t hooks_note_type = 3;

/// A thread's way to its next sampled allocation.
struct Countdown {
  std::int64_t bytes_left = 0;
  std::uint64_t random = 0;
  std::uint64_t mean_bytes = 0;  ///< What `bytes_left` was drawn with; 0 if it has yet to be.

  /// Whether the profiler wants to hear of this allocation.
  [[nodiscard, gnu::always_inline]] bool take(std::size_t size) noexcept {
    return (bytes_left -= static_cast<std::int64_t>(size)) <= 0;
  }
};

/// Tells most frees at a glance that their block was not sampled: a count of live sampled blocks for each hash.
class LiveFilter {
 public:
  [[nodiscard, gnu::always_inline]] bool may_hold(const void* block) const noexcept {
    return counts_[index(block)].load(std::memory_order_relaxed) != 0;
  }

  /// One writer at a time. A count that has overflowed stays as it is.
  void count(const void* block, int change) noexcept {
    std::atomic<std::uint8_t>& count = counts_[index(block)];
    const std::uint8_t before = count.load(std::memory_order_relaxed);
    if (before != UINT8_MAX) count.store(static_cast<std::uint8_t>(before + change), std::memory_order_relaxed);
  }

 private:
  /// Neighbouring blocks share a cache line.
  [[nodiscard]] static std::uint16_t index(const void* block) noexcept {
    const auto address = reinterpret_cast<std::uintptr_t>(block);
    return static_cast<std::uint16_t>(address >> 4 ^ address >> 20);
  }

  std::array<std::atomic<std::uint8_t>, 1 << 16> counts_;
};

struct HookThread {
  Countdown countdown;
  std::uint8_t own_frames = 0;  ///< How many frames of the stack are the hooks', while they call `allocated`.
};

/// When the hooks go in.
struct Moment {
  bool is_late = false;   ///< The program's own code has begun.
  bool is_alone = false;  ///< There is no other thread.
  os::CallCheck* may_call = nullptr;
  void (*name_code)(os::AddressRange code) noexcept = nullptr;
};

/// What they do not see of the allocators that were found.
struct Coverage {
  bool is_too_late = false;  ///< One is called directly, and there were other threads.
  bool is_refused = false;   ///< One could not be changed.
  bool infers_frees = false;
  bool misses_saved_pointers = false;
};

struct HooksLink {
  // The hooks set these.
  /// For the runtime to call before it sets `filter`.
  Coverage (*install)(const Moment& moment) noexcept;
  HookThread& (*own_thread)() noexcept;
  /// Whether the thread is inside a hook, or its last call of one returned this block. Asking forgets the block.
  bool (*has_counted)(const void* block, std::size_t size) noexcept;

  // The runtime sets these, `filter` last. It is null while no heap profile is being recorded.
  void (*allocated)(const void* block, std::size_t size) noexcept;
  void (*freed)(const void* block) noexcept;
  /// Takes back the thread's last `freed`: realloc has failed.
  void (*kept)(const void* block) noexcept;
  /// The program has asked how large the thread's last block really is, and so may use all of it.
  void (*measured)(const void* block, std::size_t size) noexcept;
  std::atomic<const LiveFilter*> filter;
};

}  // namespace profrt::heap

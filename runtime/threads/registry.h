#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/os/try_lock.h"
#include "runtime/sandbox/filters.h"
#include "runtime/threads/thread.h"

namespace profrt::threads {

/// One thread in the registry. It is not in the thread's own memory, which can vanish: a thread may end by a raw system
/// call.
struct Entry {
  /// Held to change the entry of a running thread, to attach or detach it, and by a visitor.
  std::atomic<bool> is_locked;
  bool has_thread;  ///< `memory` holds this thread's Thread, and not a predecessor's.
  std::uint16_t thread_class;
  std::atomic<std::uint32_t> tid;  ///< 0 until it runs.
  std::uint32_t index;
  std::atomic<ThreadLocal*> local;
  std::atomic<sandbox::FilterSet> filters;  ///< Unknown while it has no `local`.
  std::atomic<std::uint64_t> due_ns;        ///< See Registry::visit_due. Whoever attaches the thread makes it 0.
  Thread* memory;
  void* (*start_routine)(void*);
  void* start_argument;

  [[nodiscard]] Thread* thread() const noexcept { return has_thread ? memory : nullptr; }
};

/// The process's threads, kept whether or not anything is recorded.
///
/// Protocol: a bit for each entry says that it is taken, and storing its tid shows it to visitors. A visitor holds the
/// entry's lock, so the thread cannot finish ending meanwhile. Entries lie in segments that are never unmapped. Zeroed
/// memory is an empty registry. All of it is signal-safe.
class Registry {
 public:
  /// Enough for every tid that the kernel can give out.
  static constexpr std::size_t entries_in_a_segment = 8192;
  static constexpr std::size_t segment_count = 512;

  /// Past the first segment it takes a system call, which needs `may_grow`. Null if there is no room.
  [[nodiscard]] Entry* add(bool may_grow) noexcept;
  /// Needs the entry's lock, unless it has no tid yet. Unless `is_reusable`, its Thread's memory stays as it is for
  /// ever.
  void remove(Entry& entry, bool is_reusable = true) noexcept;

  /// Gives the entry a Thread if it has none. Null if there is no memory. Needs the same as `remove`.
  [[nodiscard]] Thread* thread_of(Entry& entry) noexcept;

  /// In a forked child, where only `survivor`, which may be null, is left. Makes no system call.
  void keep_only(Entry* survivor) noexcept;

  /// Calls `visit(Entry&)` for each running thread, without its lock.
  template <typename Visit>
  void for_each(Visit visit) noexcept {
    for (std::size_t index = 0, end = ever_used_.load(); index < end; ++index) {
      Entry& entry = segment(index / entries_in_a_segment)->entries[index % entries_in_a_segment];
      if (entry.tid.load() != 0) visit(entry);
    }
  }

  /// The same with its lock. False if some lock was not to be had within `timeout_ns`.
  template <typename Visit>
  bool visit(std::uint64_t timeout_ns, Visit visit) noexcept {
    bool has_seen_all = true;
    for_each([&](Entry& entry) {
      const os::TryLock lock(entry.is_locked, timeout_ns);
      has_seen_all &= static_cast<bool>(lock);
      if (lock && entry.tid.load() != 0) visit(entry);
    });
    return has_seen_all;
  }

  /// Calls `visit(Thread&)` for each thread that is attached to the recording, with its entry's lock.
  template <typename Visit>
  void visit_attached(Visit visit) noexcept {
    this->visit(50'000'000, [&](Entry& entry) {
      if (entry.has_thread && entry.memory->is_attached.load(std::memory_order_acquire)) visit(*entry.memory);
    });
  }

  /// The same for those whose time has come, where `visit` returns the next. The others cost next to nothing. Returns
  /// the earliest of all.
  template <typename Visit>
  std::uint64_t visit_due(std::uint64_t now_ns, Visit visit) noexcept {
    std::uint64_t earliest_ns = UINT64_MAX;
    for_each([&](Entry& entry) {
      if (entry.due_ns.load(std::memory_order_relaxed) <= now_ns) {
        const os::TryLock lock(entry.is_locked, 50'000'000);
        if (lock && entry.tid.load() != 0 && entry.has_thread && entry.memory->is_attached.load())
          entry.due_ns = visit(*entry.memory);
      }
      earliest_ns = std::min(earliest_ns, entry.due_ns.load(std::memory_order_relaxed));
    });
    return earliest_ns;
  }

  /// Threads that are running or about to start.
  [[nodiscard]] std::size_t count() const noexcept { return count_.load(); }

 private:
  struct Segment {
    std::array<std::atomic<std::uint64_t>, entries_in_a_segment / 64> taken;
    std::array<Entry, entries_in_a_segment> entries;
  };

  [[nodiscard]] Segment* segment(std::size_t number) noexcept {
    return number == 0 ? &first_segment_ : segments_[number].load(std::memory_order_acquire);
  }
  [[nodiscard]] Segment* map_segment(std::size_t number) noexcept;
  void mark_free(std::size_t index) noexcept;

  std::atomic<std::size_t> count_{0};
  std::atomic<std::size_t> ever_used_{0};
  std::atomic<std::uint32_t> last_number_{0};
  Segment first_segment_{};
  std::array<std::atomic<Segment*>, segment_count> segments_{};
};

}  // namespace profrt::threads

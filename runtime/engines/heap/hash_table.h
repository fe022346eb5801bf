#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/os/memory.h"

namespace profrt::heap {

struct Key {
  std::uint64_t first;  ///< Never 0.
  std::uint32_t second;
};

/// The entry of a table that gives keys ids.
struct Numbered {
  std::uint64_t first;
  std::uint32_t second;
  std::uint32_t id;
};

/// An open-addressed table that grows by mapping pages. The caller does the locking. Zeroed memory is an empty table.
/// `Entry` has the member `first` of a Key, and `second` unless that is always 0. It is otherwise free.
template <typename Entry>
class HashTable {
 public:
  [[nodiscard]] Entry* find(Key key) noexcept {
    Entry* const entry = capacity_ != 0 ? &place_of(key) : nullptr;
    return entry != nullptr && entry->first != 0 ? entry : nullptr;
  }

  /// Needs no lock: an address from a table that is changing is merely useless.
  void prefetch(std::uint64_t first) const noexcept {
    const auto entries = reinterpret_cast<std::uintptr_t>(__atomic_load_n(&entries_, __ATOMIC_RELAXED));
    const std::size_t home = home_of({first, 0}, __atomic_load_n(&shift_, __ATOMIC_RELAXED));
    __builtin_prefetch(reinterpret_cast<const void*>(entries + home * sizeof(Entry)), 1);
  }

  /// The entry with that key, new and otherwise zeroed if there was none. Null if there is no memory.
  [[nodiscard]] Entry* find_or_add(Key key) noexcept {
    if (count_ >= capacity_ / 2 && !grow()) return find(key);
    Entry& entry = place_of(key);
    if (entry.first != 0) return &entry;
    ++count_;
    entry.first = key.first;
    if constexpr (has_second) entry.second = key.second;
    return &entry;
  }

  /// Moves later entries up, so that there are no tombstones.
  void remove(Entry& entry) noexcept {
    const std::size_t mask = capacity_ - 1;
    auto gap = static_cast<std::size_t>(&entry - entries_);
    for (std::size_t next = (gap + 1) & mask; entries_[next].first != 0; next = (next + 1) & mask) {
      const std::size_t home = home_of(key_of(entries_[next]), shift_);
      if (((next - home) & mask) < ((next - gap) & mask)) continue;
      entries_[gap] = entries_[next];
      gap = next;
    }
    entries_[gap] = {};
    --count_;
  }

  /// All places. A free one has 0 for `first`.
  [[nodiscard]] std::span<const Entry> places() const noexcept { return {entries_, capacity_}; }

  void clear() noexcept {
    os::release(entries_, capacity_ * sizeof(Entry));
    *this = {};
  }

 private:
  static constexpr bool has_second = requires(Entry entry) { entry.second; };

  [[nodiscard]] static Key key_of(const Entry& entry) noexcept {
    Key key{entry.first, 0};
    if constexpr (has_second) key.second = entry.second;
    return key;
  }

  [[nodiscard]] static std::size_t home_of(Key key, unsigned shift) noexcept {
    return (key.first + (std::uint64_t{key.second} << 24) * 0x10001) * 0x9e3779b97f4a7c15 >> shift;
  }

  [[nodiscard]] Entry& place_of(Key key) noexcept {
    std::size_t place = home_of(key, shift_);
    while (entries_[place].first != 0 &&
           (entries_[place].first != key.first || key_of(entries_[place]).second != key.second)) {
      place = (place + 1) & (capacity_ - 1);
    }
    return entries_[place];
  }

  [[gnu::noinline, gnu::cold]] bool grow() noexcept {
    HashTable larger;
    larger.capacity_ = capacity_ != 0 ? 2 * capacity_ : 1024;
    larger.shift_ = 64 - __builtin_ctzll(larger.capacity_);
    larger.count_ = count_;
    larger.entries_ = static_cast<Entry*>(os::allocate(larger.capacity_ * sizeof(Entry)));
    if (larger.entries_ == nullptr) return false;
    for (std::size_t i = 0; i < capacity_; ++i) {
      if (entries_[i].first != 0) larger.place_of(key_of(entries_[i])) = entries_[i];
    }
    clear();
    *this = larger;
    return true;
  }

  Entry* entries_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t count_ = 0;
  unsigned shift_ = 0;
};

}  // namespace profrt::heap

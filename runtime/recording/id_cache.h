#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace profrt::recording {

/// Remembers the ids under which a chunk has written things, by a hash of their content. It is never full: what it has
/// forgotten is written again under a new id.
///
/// Protocol: an entry is an id, and the hash mixed with that id. Halves from two racing writers match no hash. Zeroed
/// memory is an empty cache, and only what is used becomes resident. All of it is signal-safe.
class IdCache {
 public:
  /// 0 if it is not known.
  [[nodiscard]] std::uint32_t find(std::uint64_t hash) const noexcept {
    for (const Entry& entry : sets_[index_of(hash)]) {
      const std::uint32_t id = entry.id.load(std::memory_order_acquire);
      if (id == 0 || entry.check.load(std::memory_order_relaxed) == check_of(hash, id)) return id;
    }
    return 0;
  }

  /// Call once the record is in the file.
  void add(std::uint64_t hash, std::uint32_t id) noexcept {
    Set& set = sets_[index_of(hash)];
    Entry* place = &set[id % set.size()];
    for (std::size_t way = set.size(); way-- > 0;) {
      if (set[way].id.load(std::memory_order_relaxed) == 0) place = &set[way];
    }
    place->check.store(check_of(hash, id), std::memory_order_relaxed);
    place->id.store(id, std::memory_order_release);
  }

 private:
  struct Entry {
    std::atomic<std::uint64_t> check;
    std::atomic<std::uint32_t> id;
  };
  using Set = std::array<Entry, 8>;

  [[nodiscard]] static std::uint64_t check_of(std::uint64_t hash, std::uint32_t id) noexcept {
    return hash ^ id * 0x9e3779b97f4a7c15;
  }
  [[nodiscard]] std::size_t index_of(std::uint64_t hash) const noexcept { return (hash >> 32) % sets_.size(); }

  std::array<Set, 4096> sets_;
};

}  // namespace profrt::recording

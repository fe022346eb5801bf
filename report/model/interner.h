#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "report/model/id.h"

namespace profrt::model {

[[nodiscard]] constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  seed = (seed ^ value) * 0x9e3779b97f4a7c15;
  return seed ^ (seed >> 32);
}

/// A hash table of indices into some other table. Tables reach tens of millions of entries, and a hash map would hold
/// each key a second time.
class HashIndex {
 public:
  /// The index with that hash for which `is_wanted` holds. If there is none, `fresh` becomes it.
  template <typename IsWanted>
  Id find_or_add(std::uint64_t hash, Id fresh, IsWanted is_wanted) {
    if (count_ >= slots_.size() / 4 * 3) grow();
    const auto tag = static_cast<std::uint32_t>(hash);
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = tag & mask;
    for (; slots_[at].id != none; at = (at + 1) & mask) {
      if (slots_[at].tag == tag && is_wanted(slots_[at].id)) return slots_[at].id;
    }
    ++count_;
    slots_[at] = {tag, fresh};
    return fresh;
  }

 private:
  /// With part of its hash, so that neither a mismatch nor growing has to read the other table.
  struct Slot {
    std::uint32_t tag = 0;
    Id id = none;
  };

  void grow() {
    std::vector<Slot> larger(slots_.empty() ? 64 : 2 * slots_.size());
    const std::size_t mask = larger.size() - 1;
    for (const Slot slot : slots_) {
      if (slot.id == none) continue;
      std::size_t at = slot.tag & mask;
      while (larger[at].id != none) at = (at + 1) & mask;
      larger[at] = slot;
    }
    slots_ = std::move(larger);
  }

  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

/// Finds the entries of a table by a key that `Identity` takes from them.
template <typename Entry, typename Identity>
class Interner {
 public:
  /// The index of the entry equal to `entry`, which is appended if there is none. `table` is the same in every call.
  Id intern(std::vector<Entry>& table, const Entry& entry) {
    for (; indexed_ < table.size(); ++indexed_) find_or_note(table, table[indexed_]);
    const Id id = find_or_note(table, entry);
    if (id == indexed_) {
      table.push_back(entry);
      ++indexed_;
    }
    return id;
  }

 private:
  Id find_or_note(const std::vector<Entry>& table, const Entry& entry) {
    return index_.find_or_add(Identity::hash(entry), indexed_,
                              [&](Id id) { return Identity::equal(table[id], entry); });
  }

  HashIndex index_;
  Id indexed_ = 0;
};

}  // namespace profrt::model

#pragma once

#include <cstdint>
#include <vector>

#include "report/model/id.h"

namespace profrt::model {

[[nodiscard]] constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  seed = (seed ^ value) * 0x9e3779b97f4a7c15;
  return seed ^ (seed >> 32);
}

/// Finds the entries of a table by a key that `Identity` takes from them. It holds indices alone, about 10 bytes an
/// entry, since tables reach tens of millions of entries and a hash map would hold each key a second time.
template <typename Entry, typename Identity>
class Interner {
 public:
  /// The index of the entry equal to `entry`, which is appended if there is none. `table` is the same in every call.
  Id intern(std::vector<Entry>& table, const Entry& entry) {
    if (table.size() * 2 >= slots_.size()) grow(table);
    Id& slot = find(table, entry);
    if (slot == none) {
      slot = static_cast<Id>(table.size());
      table.push_back(entry);
    }
    return slot;
  }

 private:
  Id& find(const std::vector<Entry>& table, const Entry& entry) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = Identity::hash(entry) & mask;
    while (slots_[at] != none && !Identity::equal(table[slots_[at]], entry)) at = (at + 1) & mask;
    return slots_[at];
  }

  void grow(const std::vector<Entry>& table) {
    std::size_t size = 64;
    while (size <= table.size() * 2) size *= 2;
    slots_ = std::vector<Id>();
    slots_.resize(size, none);
    for (Id id = 0; id < table.size(); ++id) find(table, table[id]) = id;
  }

  std::vector<Id> slots_;
};

}  // namespace profrt::model

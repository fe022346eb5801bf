#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "runtime/log/name_table.h"

namespace profrt::sampler {

/// For each `bench:` region, how often it was entered and how many iterations the program declared in it.
///
/// A count goes to the file whenever one of its top nine bits changes. So the file is never more than 0.4% behind, even
/// if the process is killed, and a billion entries take about 6,000 records. Zeroed memory is an empty table.
class IterationCounts {
 public:
  enum class Kind : std::uint8_t { entries, declared };

  /// Returns the new count if it is to be written, and 0 if not. Counts start again in each `recording`.
  [[nodiscard]] std::uint64_t add(std::uint32_t recording, std::uint32_t region, Kind kind,
                                  std::uint64_t amount) noexcept {
    Entry& entry = entries_[region - 1];
    if (entry.recording.load(std::memory_order_relaxed) != recording &&
        entry.recording.exchange(recording) != recording) {
      for (std::atomic<std::uint64_t>& count : entry.counts) count.store(0, std::memory_order_relaxed);
    }
    const std::uint64_t before =
        entry.counts[static_cast<std::size_t>(kind)].fetch_add(amount, std::memory_order_relaxed);
    const std::uint64_t after = before + amount;
    return (before ^ after) >> std::bit_width(after >> 9) != 0 ? after : 0;
  }

 private:
  struct Entry {
    std::atomic<std::uint32_t> recording;
    std::array<std::atomic<std::uint64_t>, 2> counts;
  };

  std::array<Entry, log::NameTable::capacity> entries_;
};

}  // namespace profrt::sampler

#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>

namespace profrt::recording {

/// For each `bench:` region, how often it was entered and how many iterations the program declared in it.
///
/// A count goes to the file whenever one of its top nine bits changes. So the file is never more than 0.4% behind, even
/// if the process is killed, and a billion entries take about 6,000 records. Zeroed memory is an empty table.
class IterationCounts {
 public:
  enum class Kind : std::uint8_t { entries, declared };

  /// Returns the new count if it is to be written, and 0 if not; nothing if there is no room for the region.
  [[nodiscard]] std::optional<std::uint64_t> add(std::uint64_t region_hash, Kind kind, std::uint64_t amount) noexcept {
    for (std::size_t probe = 0; probe < longest_probe; ++probe) {
      Entry& entry = entries_[((region_hash >> 32) + probe) % entries_.size()];
      std::uint64_t hash = entry.region_hash.load(std::memory_order_relaxed);
      if (hash == 0 && entry.region_hash.compare_exchange_strong(hash, region_hash)) hash = region_hash;
      if (hash != region_hash) continue;
      const std::uint64_t before =
          entry.counts[static_cast<std::size_t>(kind)].fetch_add(amount, std::memory_order_relaxed);
      const std::uint64_t after = before + amount;
      return (before ^ after) >> std::bit_width(after >> 9) != 0 ? after : 0;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t longest_probe = 1024;
  struct Entry {
    std::atomic<std::uint64_t> region_hash;
    std::array<std::atomic<std::uint64_t>, 2> counts;
  };

  std::array<Entry, 1 << 16> entries_;
};

}  // namespace profrt::recording

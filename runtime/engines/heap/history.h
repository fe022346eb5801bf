#pragma once

#include <cstdint>

#include "runtime/engines/heap/byte_sampling.h"
#include "runtime/engines/heap/hash_table.h"
#include "runtime/engines/heap/vector.h"
#include "runtime/recording/recording.h"

namespace profrt::heap {

/// The blocks that one site allocated in one epoch.
struct Cohort {
  std::uint32_t site;      ///< Its id in the chunk.
  std::uint64_t birth_us;  ///< The epoch's start, on the monotonic clock as the chunks have it.
};

/// Writes how the live heap changes. Time is cut into epochs, and an epoch has one record for each cohort that it adds
/// to or takes from, with counters that change in place. Epochs last a millisecond at first, and longer as the run goes
/// on and the more records they take, so the file grows with the logarithm of the run's length.
///
/// The caller does the locking. Zeroed memory is an empty history.
class History {
 public:
  /// Call it before each event. Returns the start of the epoch under way, or 0 if the chunk has had no room for one.
  [[nodiscard]] std::uint64_t advance(recording::Chunk& chunk, std::uint64_t now_ns, std::uint32_t last_site) noexcept {
    if (now_ns != last_ns_ || epoch_in_file_ == nullptr) return advance_time(chunk, now_ns, last_site);
    ++events_;
    return epoch_start_us_;
  }

  // These return false if the file does not have the change yet.

  /// With a count of 0, for blocks that turn out to be larger.
  [[nodiscard]] bool allocate(recording::Chunk& chunk, Cohort cohort, Estimate amount) noexcept;
  /// For blocks that are live again, or come from the chunk before.
  [[nodiscard]] bool add(recording::Chunk& chunk, Cohort cohort, Estimate amount) noexcept;
  [[nodiscard]] bool remove(recording::Chunk& chunk, Cohort cohort, Estimate amount) noexcept;

  /// Writes the changes that found no room earlier.
  void flush(recording::Chunk& chunk) noexcept;
  /// Lets go of the last chunk's records.
  void begin_chunk() noexcept;
  void clear() noexcept;

 private:
  struct Change {
    format::HeapChange counters;
    format::HeapChange* in_file;
    Cohort cohort;
    bool is_loss;
  };

  /// The latest part of an epoch.
  struct Window {
    std::uint64_t first_us;
    std::uint64_t events_before;
  };

  [[nodiscard]] static Key key_of(Cohort cohort, bool is_loss) noexcept;
  [[nodiscard]] std::uint64_t advance_time(recording::Chunk& chunk, std::uint64_t now_ns,
                                           std::uint32_t last_site) noexcept;
  [[nodiscard]] bool has_calmed_down(std::uint64_t now_us) noexcept;
  [[nodiscard]] bool should_end_epoch(const recording::Chunk& chunk, std::uint64_t now_us) noexcept;
  void begin_epoch(recording::Chunk& chunk, std::uint64_t now_us, std::uint32_t last_site) noexcept;
  void forget_changes() noexcept;
  [[nodiscard]] Change* change_of(Cohort cohort, bool is_loss) noexcept;
  void move(Change& change, Estimate amount, bool is_undone) noexcept;
  [[nodiscard]] bool append_record(recording::Chunk& chunk, Change& change) noexcept;
  [[nodiscard]] bool publish(recording::Chunk& chunk, Change& change) noexcept;

  std::uint32_t epoch_number_ = 0;
  std::uint64_t epoch_start_us_ = 0;  ///< As a cohort's birth.
  format::HeapEpoch epoch_{};
  format::HeapEpoch* epoch_in_file_ = nullptr;
  std::uint64_t first_us_ = 0;
  std::uint64_t last_ns_ = 0;
  std::uint64_t events_ = 0;
  Window window_{};
  std::uint64_t debt_ = 0;  ///< In millionths of the budget.
  std::uint32_t last_old_site_ = 0;
  std::uint64_t recurring_changes_ = 0;  ///< Those of sites that an earlier epoch had.
  // The live bytes at the epoch's start, and the most before it.
  std::int64_t total_ = 0;
  std::int64_t largest_total_ = 0;
  // Both count from the epoch's start.
  std::int64_t live_bytes_ = 0;
  std::int64_t peak_bytes_ = 0;
  HashTable<Numbered> change_ids_;
  Vector<Change> changes_;
};

}  // namespace profrt::heap

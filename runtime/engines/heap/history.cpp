#include "runtime/engines/heap/history.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

namespace profrt::heap {
namespace {

using format::RecordKind;
using recording::Chunk;

constexpr std::uint64_t shortest_epoch_us = 1000;
/// No epoch is shorter than the run so far divided by this.
constexpr std::uint64_t finest_division = 1000;
/// A ring's chunks are all young, and would otherwise all have the detail of a run's first moments.
constexpr std::uint64_t most_epochs_in_a_span = 250;
/// About the most that epochs add to the file while the run grows e times as long. It is less under a low cap.
constexpr std::uint64_t largest_budget = 4 << 20;
constexpr std::uint64_t largest_debt = 8'000'000;
/// A burst's end is noticed within the run so far divided by this.
constexpr std::uint64_t calm_division = 200;
constexpr std::uint64_t change_record_bytes = sizeof(format::HeapChange) + 20;

/// Appends a record that ends in `Counters`, and returns where those are.
template <typename Counters, std::size_t Count>
Counters* append(Chunk& chunk, RecordKind kind, const std::array<std::uint64_t, Count>& fields) noexcept {
  const std::span<std::uint8_t> content = chunk.file.append(kind, [&](recording::Encoder& out) {
    for (const std::uint64_t field : fields) out.number(field);
  });
  if (content.empty()) return nullptr;
  chunk.heap_bytes += sizeof(format::RecordHeader) + content.size();
  return reinterpret_cast<Counters*>(os::round_down(reinterpret_cast<std::uintptr_t>(&content.back() + 1), 8)) - 1;
}

/// Each is one store, since the file may be read, or the process killed, at any moment. A peak's number comes last.
template <typename Counters>
void store(const Counters& counters, Counters* in_file) noexcept {
  auto* const words = reinterpret_cast<std::uint64_t*>(in_file);
  // Read as they were written, word by word: a wider load would have to wait for those stores.
  const auto* const values = reinterpret_cast<const volatile std::uint64_t*>(&counters);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sizeof counters / 8; ++i)
    __atomic_store_n(&words[i], format::Counter::pack(values[i]), __ATOMIC_RELEASE);
}

}  // namespace

Key History::key_of(Cohort cohort, bool is_loss) noexcept {
  return {cohort.birth_us << 2 | (is_loss ? 3 : 1), cohort.site};
}

/// Whether the events have become far rarer than they were in this epoch.
bool History::has_calmed_down(std::uint64_t now_us) noexcept {
  const std::uint64_t window_us = now_us - window_.first_us;
  if (window_us < std::max(shortest_epoch_us, first_us_ / calm_division)) return false;
  const Window last = std::exchange(window_, {now_us, events_});
  return 16 * (events_ - last.events_before) * ((now_us - first_us_) / window_us) < events_;
}

bool History::should_end_epoch(const Chunk& chunk, std::uint64_t now_us) noexcept {
  const std::uint64_t length_us = now_us - first_us_;
  if (length_us < std::max(shortest_epoch_us, first_us_ / finest_division)) return false;
  if (chunk.file.is_in_ring() && length_us < chunk.file.ring().span_ns() / 1000 / most_epochs_in_a_span) return false;
  // The rest of the room is for the frees of the last epoch.
  if (chunk.heap_bytes >= chunk.room() - chunk.room() / 8) return false;
  const std::uint64_t budget = std::clamp<std::uint64_t>(chunk.room() / 64 / chunk.heap_thinning(), 1, largest_budget);
  // Both are in millionths of the budget. Part of the earnings pays back for epochs that ended early.
  const std::uint64_t cost = recurring_changes_ * change_record_bytes * 1'000'000 / budget;
  const std::uint64_t earned = length_us * 1000 / (first_us_ / 1000 + 50);
  // People ask about the end of a burst, and about times at which the heap moves.
  const bool has_moved = std::abs(live_bytes_) > largest_total_ / 32;
  if (earned < cost && (debt_ + cost - earned > largest_debt || !(has_moved || has_calmed_down(now_us)))) return false;
  debt_ += cost - std::min(cost, earned);
  debt_ -= std::min(debt_, earned / 2);
  return true;
}

[[gnu::noinline, gnu::cold]] void History::begin_epoch(Chunk& chunk, std::uint64_t now_us,
                                                       std::uint32_t last_site) noexcept {
  flush(chunk);
  auto* const in_file =
      append<format::HeapEpoch>(chunk, RecordKind::heap_epoch, std::array<std::uint64_t, 2>{epoch_number_ + 1, now_us});
  if (in_file == nullptr) return;
  ++epoch_number_;
  epoch_start_us_ = chunk.start().monotonic_ns / 1000 + now_us;
  forget_changes();
  epoch_ = {now_us, now_us, 1};
  epoch_in_file_ = in_file;
  first_us_ = now_us;
  events_ = 0;
  window_ = {now_us, 0};
  last_old_site_ = last_site;
}

std::uint64_t History::advance_time(Chunk& chunk, std::uint64_t now_ns, std::uint32_t last_site) noexcept {
  const std::uint64_t now_us = std::max(chunk.microseconds_at(now_ns), epoch_.last_us);
  if (epoch_in_file_ == nullptr || should_end_epoch(chunk, now_us)) begin_epoch(chunk, now_us, last_site);
  if (epoch_in_file_ == nullptr) return 0;
  ++events_;
  last_ns_ = now_ns;
  epoch_.last_us = now_us;
  store(epoch_, epoch_in_file_);
  return epoch_start_us_;
}

History::Change* History::change_of(Cohort cohort, bool is_loss) noexcept {
  if (epoch_in_file_ == nullptr) return nullptr;
  Numbered* const entry = change_ids_.find_or_add(key_of(cohort, is_loss));
  if (entry == nullptr) return nullptr;
  if (entry->id != 0) [[likely]]
    return &changes_[entry->id - 1];
  Change* const added = changes_.append();
  if (added == nullptr) return change_ids_.remove(*entry), nullptr;
  *added = {.counters = {}, .in_file = nullptr, .cohort = cohort, .is_loss = is_loss};
  entry->id = changes_.size();
  if (cohort.site <= last_old_site_) ++recurring_changes_;
  return added;
}

/// A new peak costs no pass over the records: each saves its share of the last peak lazily, just before it next
/// changes.
void History::move(Change& change, Estimate amount, bool is_undone) noexcept {
  format::HeapChange& counters = change.counters;
  if (counters.peak_number != epoch_.peak_number) {
    counters.bytes_at_peak = counters.bytes;
    counters.peak_number = epoch_.peak_number;
  }
  counters.bytes += is_undone ? -amount.bytes : amount.bytes;
  counters.count += is_undone ? -amount.count : amount.count;
  live_bytes_ += static_cast<std::int64_t>(is_undone || change.is_loss ? -amount.bytes : amount.bytes);
  if (live_bytes_ <= peak_bytes_) return;
  peak_bytes_ = live_bytes_;
  epoch_.peak_us = epoch_.last_us;
  ++epoch_.peak_number;
  store(epoch_, epoch_in_file_);
}

[[gnu::noinline, gnu::cold]] bool History::append_record(Chunk& chunk, Change& change) noexcept {
  const std::uint64_t age_us = epoch_start_us_ - change.cohort.birth_us;
  change.in_file = append<format::HeapChange>(
      chunk, RecordKind::heap_change,
      std::array<std::uint64_t, 4>{change.cohort.site, epoch_number_, age_us, change.is_loss});
  return change.in_file != nullptr;
}

bool History::publish(Chunk& chunk, Change& change) noexcept {
  if (change.in_file == nullptr && !append_record(chunk, change)) return false;
  store(change.counters, change.in_file);
  return true;
}

bool History::allocate(Chunk& chunk, Cohort cohort, Estimate amount) noexcept {
  Change* const gain = change_of(cohort, false);
  if (gain == nullptr) return false;
  gain->counters.samples += amount.count != 0 ? 1 : 0;
  gain->counters.allocated_bytes += amount.bytes;
  gain->counters.allocated_count += amount.count;
  move(*gain, amount, false);
  return publish(chunk, *gain);
}

bool History::add(Chunk& chunk, Cohort cohort, Estimate amount) noexcept {
  Change* const gain = change_of(cohort, false);
  if (gain != nullptr) move(*gain, amount, false);
  return gain != nullptr && publish(chunk, *gain);
}

bool History::remove(Chunk& chunk, Cohort cohort, Estimate amount) noexcept {
  const Numbered* const entry = change_ids_.find(key_of(cohort, false));
  Change* const gain = entry != nullptr ? &changes_[entry->id - 1] : nullptr;
  const bool undoes = gain != nullptr && gain->counters.bytes >= amount.bytes && gain->counters.count >= amount.count;
  Change* const change = undoes ? gain : change_of(cohort, true);
  if (change != nullptr) move(*change, amount, undoes);
  return change != nullptr && publish(chunk, *change);
}

[[gnu::cold]] void History::flush(Chunk& chunk) noexcept {
  for (Change& change : changes_.all()) {
    if (change.in_file == nullptr && !publish(chunk, change)) return;
  }
}

[[gnu::cold]] void History::forget_changes() noexcept {
  for (const Change& change : changes_.all())
    change_ids_.remove(*change_ids_.find(key_of(change.cohort, change.is_loss)));
  changes_.reuse();
  recurring_changes_ = 0;
  largest_total_ = std::max(largest_total_, total_ + peak_bytes_);
  total_ += live_bytes_;
  live_bytes_ = peak_bytes_ = 0;
}

[[gnu::cold]] void History::begin_chunk() noexcept {
  forget_changes();
  total_ = 0;
  epoch_number_ = 0;
  epoch_ = {};
  epoch_in_file_ = nullptr;
}

[[gnu::cold]] void History::clear() noexcept {
  change_ids_.clear();
  changes_.clear();
}

}  // namespace profrt::heap

#include "runtime/heap/live_heap.h"

#include <cstring>

#include "runtime/os/time.h"

namespace profrt::heap {
namespace {

using format::Counter;

constexpr std::uint64_t shortest_interval_ns = 1'000'000;

std::uint64_t value_of(std::uint64_t counter) noexcept { return counter & Counter::largest; }

/// One store, since the file may be read, or the process killed, at any moment.
void set(std::uint64_t& counter, std::uint64_t value) noexcept {
  __atomic_store_n(&counter, Counter::pack(value), __ATOMIC_RELEASE);
}

void add(std::uint64_t& counter, std::uint64_t amount) noexcept { set(counter, counter + amount); }

Key key_of(const void* block) noexcept { return {reinterpret_cast<std::uintptr_t>(block), 0}; }

}  // namespace

/// A new peak costs no pass over the sites: each notes what it had at the last peak just before it next changes.
void LiveHeap::change(sampler::Recorder& recorder, format::HeapCounters& site, std::uint64_t bytes) noexcept {
  if (value_of(site.peak_number) != peak_number_) {
    set(site.bytes_at_peak, site.live_bytes);
    set(site.peak_number, peak_number_);
  }
  add(site.live_bytes, bytes);
  live_bytes_ += bytes;
  if (live_bytes_ > peak_bytes_) {
    peak_bytes_ = live_bytes_;
    recorder.file().set(format::Total::heap_peak_number, ++peak_number_);
  }
  highest_unlogged_bytes_ = std::max(highest_unlogged_bytes_, live_bytes_);

  // Reading the clock for every block would cost as much as all the rest.
  constexpr std::uint64_t cost_of_a_block = 256;
  const std::uint64_t moved = std::min(bytes, -bytes) + cost_of_a_block;
  if (moved < bytes_until_look_) [[likely]] {
    bytes_until_look_ -= moved;
  } else {
    consider_logging_level(recorder);
  }
}

void LiveHeap::consider_logging_level(sampler::Recorder& recorder) noexcept {
  bytes_until_look_ = 32 << 10;
  const std::uint64_t now_ns = os::monotonic_ns();
  if (live_bytes_ == highest_unlogged_bytes_ || highest_unlogged_ns_ == 0) highest_unlogged_ns_ = now_ns;
  if (now_ns >= next_level_ns_) return log_level(recorder, now_ns);
  last_look_ns_ = now_ns;
  last_look_bytes_ = live_bytes_;
}

void LiveHeap::log_level(sampler::Recorder& recorder, std::uint64_t now_ns) noexcept {
  const auto write = [&](std::uint64_t time_ns, std::uint64_t bytes) {
    recorder.file().append(format::RecordKind::heap_level, [&](log::Encoder& out) {
      out.number((time_ns - recorder.started_ns()) / 1000);
      out.number(bytes);
    });
  };
  const bool was_higher = highest_unlogged_bytes_ > std::max(live_bytes_, logged_bytes_);
  if (was_higher) write(highest_unlogged_ns_ != 0 ? highest_unlogged_ns_ : now_ns, highest_unlogged_bytes_);
  // A burst that was followed by a lull ended long before now.
  if (last_look_ns_ != 0 && now_ns - last_look_ns_ > shortest_interval_ns &&
      (!was_higher || last_look_ns_ >= highest_unlogged_ns_))
    write(last_look_ns_, last_look_bytes_);
  write(now_ns, live_bytes_);
  last_look_ns_ = 0;
  logged_bytes_ = highest_unlogged_bytes_ = live_bytes_;
  highest_unlogged_ns_ = 0;
  // The points thin out as the run goes on, so a week's are a few thousand.
  next_level_ns_ = now_ns + std::max(shortest_interval_ns, (now_ns - recorder.started_ns()) / 512);
  recorder.checkpoint(now_ns, false);
}

bool LiveHeap::restore(sampler::Recorder& recorder, const Block& block) noexcept {
  Block* const entry = blocks_.find_or_add({block.first, 0});
  if (entry == nullptr) return false;
  // The last block at this address was freed in some way that no hook saw.
  if (entry->site != nullptr) {
    change(recorder, *entry->site, -entry->bytes);
  } else {
    filter.count(reinterpret_cast<const void*>(block.first), 1);
  }
  *entry = block;
  change(recorder, *block.site, block.bytes);
  return true;
}

bool LiveHeap::allocate(sampler::Recorder& recorder, const void* block, format::HeapCounters& site,
                        Estimate estimate) noexcept {
  add(site.samples, 1);
  add(site.allocated_bytes, estimate.bytes);
  add(site.allocated_count, estimate.count);
  return restore(recorder, {key_of(block).first, 0, estimate.bytes, &site});
}

LiveHeap::Block LiveHeap::free(sampler::Recorder& recorder, const void* block) noexcept {
  Block* const entry = blocks_.find(key_of(block));
  if (entry == nullptr) return {};
  const Block before = *entry;
  blocks_.remove(*entry);
  filter.count(block, -1);
  change(recorder, *before.site, -before.bytes);
  return before;
}

void LiveHeap::clear() noexcept {
  blocks_.clear();
  std::memset(static_cast<void*>(this), 0, sizeof *this);
}

}  // namespace profrt::heap

#include "runtime/engines/heap/live_heap.h"

#include <utility>

#include "runtime/os/time.h"

namespace profrt::heap {
namespace {

using format::HeapCounters;

void add(Site& site, std::uint64_t HeapCounters::* counter, std::uint64_t amount) noexcept {
  set(site, counter, site.counters.*counter + amount);
}

Key key_of(const void* block) noexcept { return {reinterpret_cast<std::uintptr_t>(block), 0}; }

}  // namespace

void LiveHeap::begin_chunk(recording::Chunk* chunk, std::uint32_t serial) noexcept {
  chunk_serial_ = serial;
  sites.begin_chunk(chunk);
  peak_bytes_ = live_bytes_;
  peak_number_ = 1;
  level_ = {};
  if (chunk == nullptr) return;
  // Made early, so that the totals stay true when the file has no more room for stacks.
  (void)sites.site_of(*chunk, 0, 0, {});
  chunk->file.set(format::Total::heap_peak_number, peak_number_);
  if (live_bytes_ != 0) log_level(*chunk);
}

/// A new peak costs no pass over the sites: each saves its share of the last peak lazily, just before it next changes.
void LiveHeap::change(const Output& out, Site& site, std::uint64_t bytes) noexcept {
  if (site.counters.peak_number != peak_number_) {
    set(site, &HeapCounters::bytes_at_peak, site.counters.live_bytes);
    set(site, &HeapCounters::peak_number, peak_number_);
  }
  add(site, &HeapCounters::live_bytes, bytes);
  if (site.counters.live_bytes == 0) {
    context::release(out.pool, nullptr, std::exchange(site.tags.region, nullptr));
    context::release(out.pool, nullptr, std::exchange(site.tags.labels, nullptr));
  }
  live_bytes_ += bytes;
  if (out.chunk == nullptr) return;
  if (live_bytes_ > peak_bytes_) {
    peak_bytes_ = live_bytes_;
    out.chunk->file.set(format::Total::heap_peak_number, ++peak_number_);
  }
  level_.note(out.recording, *out.chunk, live_bytes_, std::min(bytes, -bytes));
}

bool LiveHeap::restore(const Output& out, const Block& block) noexcept {
  if (sites[block.site - 1].thread == 0 && sites[block.site - 1].in_file == nullptr) return true;
  Block* const entry = blocks_.find_or_add({block.first, 0});
  if (entry == nullptr) return false;
  // The last block at this address was freed in some way that no hook saw.
  if (entry->site != 0) {
    --sites[entry->site - 1].blocks;
    change(out, sites[entry->site - 1], -entry->bytes);
  } else {
    filter.count(reinterpret_cast<const void*>(block.first), 1);
  }
  *entry = block;
  ++sites[block.site - 1].blocks;
  change(out, sites[block.site - 1], block.bytes);
  return true;
}

bool LiveHeap::allocate(const Output& out, const void* block, std::uint32_t index, context::Tags tags,
                        Estimate estimate) noexcept {
  Site& site = sites[index];
  add(site, &HeapCounters::samples, 1);
  add(site, &HeapCounters::allocated_bytes, estimate.bytes);
  add(site, &HeapCounters::allocated_count, estimate.count);
  const bool is_remembered = restore(out, {key_of(block).first, 0, index + 1, estimate.bytes});
  if (site.counters.live_bytes != 0 && site.tags.region == nullptr && site.tags.labels == nullptr)
    site.tags = {context::retain(tags.region), context::retain(tags.labels)};
  return is_remembered;
}

LiveHeap::Block LiveHeap::free(const Output& out, const void* block) noexcept {
  Block* const entry = blocks_.find(key_of(block));
  if (entry == nullptr) return {};
  const Block before = *entry;
  blocks_.remove(*entry);
  filter.count(block, -1);
  --sites[before.site - 1].blocks;
  change(out, sites[before.site - 1], -before.bytes);
  return before;
}

void LiveHeap::log_level(recording::Chunk& chunk) noexcept { level_.log(chunk, live_bytes_, os::monotonic_ns()); }

void LiveHeap::clear(context::Pool& pool) noexcept {
  blocks_.clear();
  sites.clear(pool);
}

}  // namespace profrt::heap

#include "runtime/engines/heap/live_heap.h"

#include <utility>

namespace profrt::heap {
namespace {

Key key_of(const void* block) noexcept { return {reinterpret_cast<std::uintptr_t>(block), 0}; }

void count_if_dropped(const Output& out, bool is_written) noexcept {
  if (!is_written) [[unlikely]]
    out.recording.drop_sample(*out.chunk);
}

}  // namespace

[[gnu::cold]] void LiveHeap::begin_chunk(const Output& out) noexcept {
  recording::Chunk& chunk = *out.chunk;
  chunk_serial_ = chunk.serial();
  chunk.file.set(format::Total::heap_peak_number, 1);
  sites.begin_chunk(chunk);
  history_.begin_chunk();
  (void)history_.advance(chunk, chunk.start().monotonic_ns, sites.last_id());
  for (const Block& block : blocks_.places()) {
    if (block.first != 0) count_if_dropped(out, history_.add(chunk, cohort_of(block), {block.bytes, block.count}));
  }
  chunk.carried_bytes = chunk.heap_bytes.load();
  chunk.file.set_bits(format::Total::flags, format::has_live_heap);
}

std::uint64_t LiveHeap::advance(const Output& out) noexcept {
  if (out.chunk == nullptr) return 0;
  const std::uint64_t now_ns = time_.now_ns();
  out.recording.checkpoint(*out.chunk, now_ns);
  return history_.advance(*out.chunk, now_ns, sites.last_id());
}

void LiveHeap::forget(const Output& out, const Block& block) noexcept {
  if (out.chunk != nullptr)
    count_if_dropped(out, history_.remove(*out.chunk, cohort_of(block), {block.bytes, block.count}));
  Site& site = sites[block.site - 1];
  if (--site.blocks != 0) return;
  context::release(out.pool, nullptr, std::exchange(site.tags.region, nullptr));
  context::release(out.pool, nullptr, std::exchange(site.tags.labels, nullptr));
}

bool LiveHeap::remember(const Output& out, const Block& block) noexcept {
  Block* const entry = blocks_.find_or_add({block.first, 0});
  if (entry == nullptr) return false;
  // The last block at this address was freed in some way that no hook saw.
  if (entry->site != 0) {
    forget(out, *entry);
  } else {
    filter.count(reinterpret_cast<const void*>(block.first), 1);
  }
  *entry = block;
  ++sites[block.site - 1].blocks;
  return true;
}

[[gnu::cold]] void LiveHeap::restore(const Output& out, const Block& block) noexcept {
  if (sites[block.site - 1].id == 0) return;
  advance(out);
  if (remember(out, block) && out.chunk != nullptr)
    count_if_dropped(out, history_.add(*out.chunk, cohort_of(block), {block.bytes, block.count}));
}

void LiveHeap::allocate(const Output& out, const void* address, std::uint32_t index, context::Tags tags,
                        Estimate estimate, Block& block) noexcept {
  const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(estimate.count, UINT32_MAX));
  block = {key_of(address).first, index + 1, count, estimate.bytes, advance(out)};
  if (!remember(out, block)) {
    block = {};
    return;
  }
  count_if_dropped(out, history_.allocate(*out.chunk, cohort_of(block), {block.bytes, block.count}));
  Site& site = sites[index];
  if (site.tags.region == nullptr && site.tags.labels == nullptr)
    site.tags = {context::retain(tags.region), context::retain(tags.labels)};
}

void LiveHeap::grow(const Output& out, const Block& block, std::uint64_t bytes) noexcept {
  Block* const entry = blocks_.find({block.first, 0});
  if (entry == nullptr || *entry != block || out.chunk == nullptr) return;
  entry->bytes += bytes;
  count_if_dropped(out, history_.allocate(*out.chunk, cohort_of(block), {bytes, 0}));
}

LiveHeap::Block LiveHeap::free(const Output& out, const void* block) noexcept {
  Block* const entry = blocks_.find(key_of(block));
  if (entry == nullptr) return {};
  const Block before = *entry;
  blocks_.remove(*entry);
  filter.count(block, -1);
  advance(out);
  forget(out, before);
  return before;
}

[[gnu::cold]] void LiveHeap::clear(context::Pool& pool) noexcept {
  blocks_.clear();
  sites.clear(pool);
  history_.clear();
}

}  // namespace profrt::heap

#pragma once

#include <cstdint>

#include "runtime/engines/heap/history.h"
#include "runtime/engines/heap/sites.h"
#include "runtime/os/time.h"

namespace profrt::heap {

/// What a change of the heap is written to.
struct Output {
  recording::Recording& recording;
  recording::Chunk* chunk;  ///< Null while there is none. The next one then gets the live blocks.
  context::Pool& pool;
};

/// The sampled blocks that have not been freed. The caller does the locking, and calls `follow` before anything else.
/// Zeroed memory is an empty heap.
class LiveHeap {
 public:
  struct Block {
    std::uint64_t first;  ///< Its address; 0 for none.
    std::uint32_t site;   ///< Its index plus one.
    std::uint32_t count;
    std::uint64_t bytes;
    std::uint64_t birth_us;  ///< As its cohort's. 0 if there was no epoch, which makes it older than any.

    friend bool operator==(const Block&, const Block&) = default;
  };

  /// Carries the live blocks over, if the chunk is a new one, and says whether it is.
  bool follow(const Output& out) noexcept {
    if (out.chunk == nullptr || out.chunk->serial() == chunk_serial_) [[likely]]
      return false;
    begin_chunk(out);
    return true;
  }

  /// Lets the block's cache miss overlap the work before the lock, which it does not need.
  void expect(const void* block) const noexcept { blocks_.prefetch(reinterpret_cast<std::uintptr_t>(block)); }
  /// Counts an allocation, which needs a chunk. `block` becomes none if there is no memory to remember it.
  void allocate(const Output& out, const void* address, std::uint32_t index, context::Tags tags, Estimate estimate,
                Block& block) noexcept;
  /// Adds to what a block was allocated with, if that very block is still live.
  void grow(const Output& out, const Block& block, std::uint64_t bytes) noexcept;
  /// Returns the block as it was, or none if it was not sampled.
  Block free(const Output& out, const void* block) noexcept;
  /// Takes back a `free`, unless its site has been forgotten since.
  void restore(const Output& out, const Block& block) noexcept;

  void flush(recording::Chunk& chunk) noexcept { history_.flush(chunk); }
  void clear(context::Pool& pool) noexcept;

  Sites sites;
  LiveFilter filter;

 private:
  void begin_chunk(const Output& out) noexcept;
  std::uint64_t advance(const Output& out) noexcept;
  [[nodiscard]] bool remember(const Output& out, const Block& block) noexcept;
  void forget(const Output& out, const Block& block) noexcept;
  [[nodiscard]] Cohort cohort_of(const Block& block) noexcept { return {sites[block.site - 1].id, block.birth_us}; }

  HashTable<Block> blocks_;
  std::uint32_t chunk_serial_ = 0;
  os::RecentTime time_;
  History history_;
};

}  // namespace profrt::heap

#pragma once

#include <cstdint>

#include "runtime/engines/heap/byte_sampling.h"
#include "runtime/engines/heap/heap_level.h"
#include "runtime/engines/heap/sites.h"

namespace profrt::heap {

/// What a change of the heap is written to.
struct Output {
  recording::Recording& recording;
  recording::Chunk* chunk;  ///< Null while there is none. The next one then gets the live bytes.
  context::Pool& pool;
};

/// The sampled blocks that have not been freed, and their effect on their sites' counters. The caller does the locking,
/// and calls `follow` before anything else. Zeroed memory is an empty heap.
class LiveHeap {
 public:
  struct Block {
    std::uint64_t first;  ///< Its address; 0 for none.
    std::uint32_t second;
    std::uint32_t site;  ///< Its index plus one.
    std::uint64_t bytes;
  };

  /// Carries the live bytes over, if the chunk is a new one.
  void follow(const Output& out) noexcept {
    const std::uint32_t serial = out.chunk != nullptr ? out.chunk->serial() : 0;
    if (serial != chunk_serial_) [[unlikely]]
      begin_chunk(out.chunk, serial);
  }

  /// Lets the block's cache miss overlap the work before the lock, which it does not need.
  void expect(const void* block) const noexcept { blocks_.prefetch(reinterpret_cast<std::uintptr_t>(block)); }
  /// Counts an allocation. False if there is no memory to remember it.
  [[nodiscard]] bool allocate(const Output& out, const void* block, std::uint32_t index, context::Tags tags,
                              Estimate estimate) noexcept;
  /// Returns the block as it was, or none if it was not sampled.
  Block free(const Output& out, const void* block) noexcept;
  /// Takes back a `free`, unless its site has been forgotten since.
  [[nodiscard]] bool restore(const Output& out, const Block& block) noexcept;

  void log_level(recording::Chunk& chunk) noexcept;
  void clear(context::Pool& pool) noexcept;

  Sites sites;
  LiveFilter filter;

 private:
  void begin_chunk(recording::Chunk* chunk, std::uint32_t serial) noexcept;
  void change(const Output& out, Site& site, std::uint64_t bytes) noexcept;

  HashTable<Block> blocks_;
  std::uint32_t chunk_serial_ = 0;
  std::uint64_t live_bytes_ = 0;
  std::uint64_t peak_bytes_ = 0;
  std::uint64_t peak_number_ = 0;
  HeapLevel level_;
};

}  // namespace profrt::heap

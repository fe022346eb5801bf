#pragma once

#include <cstdint>

#include "runtime/heap/byte_sampling.h"
#include "runtime/heap/hash_table.h"
#include "runtime/sampler/recorder.h"

namespace profrt::heap {

/// The sampled blocks that have not been freed, and their effect on the figures in the profile. The caller does the
/// locking, and holds a Recorder::Use. Zeroed memory is an empty heap.
class LiveHeap {
 public:
  struct Block {
    std::uint64_t first;  ///< Its address.
    std::uint32_t second;
    std::uint64_t bytes;
    format::HeapCounters* site;
  };

  /// Counts an allocation. False if there is no memory to remember it.
  [[nodiscard]] bool allocate(sampler::Recorder& recorder, const void* block, format::HeapCounters& site,
                              Estimate estimate) noexcept;
  /// Returns the block as it was; its `site` is null if it was not sampled.
  Block free(sampler::Recorder& recorder, const void* block) noexcept;
  /// Takes back a `free`.
  [[nodiscard]] bool restore(sampler::Recorder& recorder, const Block& block) noexcept;

  /// Writes the heap's size now, and its largest since the last time.
  void log_level(sampler::Recorder& recorder, std::uint64_t now_ns) noexcept;
  void clear() noexcept;

  LiveFilter filter;

 private:
  void change(sampler::Recorder& recorder, format::HeapCounters& site, std::uint64_t bytes) noexcept;
  void consider_logging_level(sampler::Recorder& recorder) noexcept;

  HashTable<Block> blocks_;
  std::uint64_t live_bytes_ = 0;
  std::uint64_t peak_bytes_ = 0;
  std::uint64_t peak_number_ = 0;

  std::uint64_t logged_bytes_ = 0;
  std::uint64_t highest_unlogged_bytes_ = 0;
  std::uint64_t highest_unlogged_ns_ = 0;
  std::uint64_t last_look_ns_ = 0;  ///< 0 if it was logged.
  std::uint64_t last_look_bytes_ = 0;
  std::uint64_t next_level_ns_ = 0;
  std::uint64_t bytes_until_look_ = 0;
};

}  // namespace profrt::heap

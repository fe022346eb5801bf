#pragma once

// What a chunk says about its heap over time. Times count from the chunk's start, and epochs are known by their
// numbers, which run on from one chunk to the next.

#include <cstdint>
#include <vector>

#include "report/model/id.h"

namespace profrt::reading {

struct HeapLog {
  struct Epoch {
    std::uint32_t number = 0;
    std::uint64_t first_ns = 0;
    std::uint64_t last_ns = 0;
  };

  /// What one site did in one epoch.
  struct Step {
    model::Id site = 0;  ///< Its entry of Recording::heap_values.
    std::uint32_t epoch = 0;
    std::uint64_t samples = 0;
    std::uint64_t alloc_bytes = 0;
    std::uint64_t alloc_count = 0;
    std::uint64_t freed_count = 0;
    /// Its live bytes at the epoch's start, at the process's peak within it, and at its end.
    std::uint64_t bytes_before = 0;
    std::uint64_t bytes_at_peak = 0;
    std::uint64_t bytes_after = 0;
  };

  /// Blocks of a site that were allocated in one epoch and freed in a later one.
  struct Freed {
    model::Id site = 0;
    std::uint32_t epoch = 0;
    std::uint32_t birth_epoch = 0;
    std::uint64_t bytes = 0;
    std::uint64_t count = 0;
  };

  /// The live blocks that a site brought from the chunk before.
  struct Carried {
    model::Id site = 0;
    std::uint64_t bytes = 0;
    std::uint64_t count = 0;
  };

  /// Another process, which this one found to have ended.
  struct Gone {
    std::uint32_t pid = 0;
    std::uint64_t time_ns = 0;
  };

  std::vector<Epoch> epochs;  ///< In their order. None in a file that has only totals.
  std::vector<Step> steps;
  std::vector<Freed> freed;
  std::vector<Carried> carried;
  std::vector<Gone> gone;
};

}  // namespace profrt::reading

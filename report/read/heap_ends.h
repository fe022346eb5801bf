#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "report/model/profile.h"
#include "report/read/recording/recording.h"

namespace profrt::reading {

/// Ends the lifetimes of the blocks that recordings never freed. A process that was killed, or still runs, holds its
/// heap beyond its last record, and only the other processes tell for how long.
class HeapEnds {
 public:
  /// Call it for each chunk, in their order, with the place of the chunk's heap values among those of the profile.
  void add(const Recording& chunk, std::uint64_t start_ns, std::size_t first_value, std::size_t value_count);
  /// These take back the chunks of a recording that could not be read after all.
  [[nodiscard]] std::size_t size() const { return chunks_.size(); }
  void keep_first(std::size_t count) { chunks_.resize(count); }

  /// Returns the sum of their live heaps over time. In a ring, only the processes that last until its end count as
  /// holding their blocks: it would otherwise add up every restart.
  [[nodiscard]] std::vector<model::HeapPoint> finish(model::Profile& profile, bool is_ring) const;

 private:
  struct Chunk {
    Process process;
    std::uint64_t start_ns;
    std::uint64_t end_ns;
    std::size_t first_value;
    std::size_t value_count;
  };

  std::vector<Chunk> chunks_;
  std::set<std::pair<std::uint32_t, std::uint64_t>> killed_;  ///< Pids and times.
};

}  // namespace profrt::reading

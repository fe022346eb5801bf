#pragma once

#include <cstdint>

#include "runtime/context/node.h"
#include "runtime/engines/heap/stack_tree.h"

namespace profrt::heap {

/// A stack, a thread, a region and labels.
struct Site {
  context::Tags tags{};    ///< Held while it has live blocks, for the next chunk.
  std::uint32_t id = 0;    ///< In the chunk; 0 if that does not have it.
  std::uint32_t node = 0;  ///< In a free site, the next free one plus one.
  std::uint32_t thread = 0;
  std::uint64_t blocks = 0;      ///< Live ones, which refer to it.
  std::uint64_t tagged_key = 0;  ///< 0 if it has no region and no label.
};

/// The sites of a recording. Each is written into a chunk once. The caller does the locking. Zeroed memory is empty.
class Sites {
 public:
  /// The id for a new or renamed thread, or `no_room`. Past the first few hundred, threads of one name share one.
  [[nodiscard]] std::uint32_t thread_of(const threads::ThreadInfo& thread) noexcept;
  [[nodiscard]] bool is_told_apart(const threads::ThreadInfo& thread) noexcept;

  /// The site of the running stack, which the chunk then has; or `no_room`. Node and thread 0 are for an allocation
  /// whose stack could not be taken.
  [[nodiscard]] std::uint32_t site_of(recording::Chunk& chunk, std::uint32_t node, std::uint32_t thread,
                                      context::Tags tags) noexcept;
  [[nodiscard]] Site& operator[](std::uint32_t site) noexcept { return sites_[site]; }

  [[nodiscard]] std::uint32_t last_id() const noexcept { return last_id_; }

  /// Writes the sites that have live blocks into a new chunk.
  void begin_chunk(recording::Chunk& chunk) noexcept;
  void clear(context::Pool& pool) noexcept;

  StackTree stacks;

 private:
  struct Thread {
    threads::ThreadInfo info;
    std::uint32_t stream;  ///< 0 until the chunk has it.
  };

  [[nodiscard]] std::uint32_t log_thread(recording::Chunk& chunk, std::uint32_t thread) noexcept;
  /// Returns its id, or 0 if there is no room.
  [[nodiscard]] std::uint32_t log_site(recording::Chunk& chunk, const Site& site, bool is_running) noexcept;
  [[nodiscard]] bool write_site(recording::Chunk& chunk, const Site& site, bool is_running) noexcept;
  [[nodiscard]] std::uint32_t add_site(Key key, const Site& site) noexcept;
  void sweep() noexcept;

  HashTable<Numbered> thread_ids_;
  Vector<Thread> threads_;
  HashTable<Numbered> site_ids_;
  Vector<Site> sites_;
  std::uint32_t first_free_ = 0;  ///< Its index plus one.
  std::uint32_t last_id_ = 0;
  std::uint32_t kept_by_last_sweep_ = 0;
};

}  // namespace profrt::heap

#pragma once

#include <cstdint>

#include "runtime/heap/hash_table.h"
#include "runtime/sampler/sample_stream.h"

namespace profrt::heap {

/// A thread's last stack, as nodes of the tree of frames, so that the next costs only its new frames.
struct StackPath {
  std::uint32_t recording = 0;
  std::uint32_t base = 0;
  std::size_t depth = 0;
  unwind::TwoEndedBuffer<std::uint32_t, 256> nodes;  ///< At the back alone, innermost first.
};

/// Writes each distinct stack into the profile once, and gives each site, which is a stack, a region and a thread, its
/// figures there. The file then grows with the sites and not with the allocations. The caller does the locking, and
/// holds a Recorder::Use. Zeroed memory is empty.
class Sites {
 public:
  static constexpr std::uint32_t no_room = UINT32_MAX;

  /// The node of the stack, less its `skipped` innermost frames; or `no_room`.
  [[nodiscard]] std::uint32_t node_of(sampler::StackSources sources, const sampler::StackCapture& stack,
                                      std::size_t skipped, StackPath& path) noexcept;

  /// The stream that stands for a new or renamed thread, or `no_room`. Past the first few hundred, threads of one name
  /// share one.
  [[nodiscard]] std::uint32_t stream_of(sampler::Recorder& recorder, const sampler::ThreadLabel& thread) noexcept;

  [[nodiscard]] bool has_own_stream(const sampler::ThreadLabel& thread) noexcept;

  /// Node 0 is for an allocation whose stack could not be taken. Null if there is no room.
  [[nodiscard]] format::HeapCounters* figures_of(sampler::Recorder& recorder, std::uint32_t node, std::uint32_t stream,
                                                 std::uint32_t region) noexcept;

  void clear() noexcept;

 private:
  struct Numbered {
    std::uint64_t first;
    std::uint32_t second;
    std::uint32_t id;
  };
  struct Site {
    std::uint64_t first;
    std::uint32_t second;
    format::HeapCounters* figures;
  };

  [[nodiscard]] std::uint32_t code_node(sampler::StackSources sources, std::uint32_t parent, unwind::CodeAddress pc,
                                        bool may_be_replaced) noexcept;
  [[nodiscard]] std::uint32_t other_node(sampler::Recorder& recorder, std::uint32_t parent, format::HeapFrameType type,
                                         std::uint32_t which) noexcept;
  [[nodiscard]] std::uint32_t add_node(sampler::Recorder& recorder, Key key, format::HeapFrameType type,
                                       std::uint32_t which, std::uint64_t address) noexcept;

  HashTable<Numbered> nodes_;
  HashTable<Numbered> streams_;
  HashTable<Site> sites_;
  std::uint32_t node_count_ = 0;
  std::uint32_t stream_count_ = 0;
};

}  // namespace profrt::heap

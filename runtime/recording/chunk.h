#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/recording/iteration_counts.h"
#include "runtime/recording/module_log.h"
#include "runtime/recording/name_log.h"
#include "runtime/recording/thinning.h"
#include "runtime/threads/thread_info.h"

namespace profrt::recording {

/// The moment from which a chunk counts.
struct ChunkStart {
  std::uint64_t monotonic_ns;
  std::uint64_t unix_ns;
  /// The process's CPU time that belongs to no chunk, or to earlier ones.
  std::uint64_t cpu_ns_left_out;
  /// What the program's loading took, which comes on top of that.
  std::uint64_t loading_cpu_ns;
};

/// One file of a recording, with all that says what it holds already. It can be read without any other: each thing that
/// a sample refers to is written into it before its first use. All of it is signal-safe.
class Chunk {
 public:
  /// It has no file yet. Null if there is no memory.
  [[nodiscard]] static Chunk* create(const ChunkStart& start) noexcept;
  /// Nobody may be using it.
  void destroy() noexcept;

  /// Never 0, and never that of another chunk of the process or its ancestors.
  [[nodiscard]] std::uint32_t serial() const noexcept { return serial_; }
  [[nodiscard]] const ChunkStart& start() const noexcept { return start_; }
  /// A time as records hold it.
  [[nodiscard]] std::uint64_t microseconds_at(std::uint64_t monotonic_ns) const noexcept {
    return (std::max(monotonic_ns, start_.monotonic_ns) - start_.monotonic_ns) / 1000;
  }

  // Samples of time and heap records grow at unrelated rates, so where there are both, each has half of the room.
  [[nodiscard]] std::uint64_t room() const noexcept { return file.limit() >> (is_shared ? 1 : 0); }
  [[nodiscard]] std::uint64_t thinning() const noexcept {
    return thinning_factor(file.used() - std::min(file.used(), heap_bytes.load(std::memory_order_relaxed)), room());
  }
  [[nodiscard]] std::uint64_t heap_thinning() const noexcept {
    return thinning_factor(is_shared ? heap_bytes.load(std::memory_order_relaxed) : file.used(), room());
  }

  /// A number for a new series of samples.
  [[nodiscard]] std::uint32_t new_stream() noexcept { return stream_count_.fetch_add(1) + 1; }
  [[nodiscard]] bool log_thread(std::uint32_t stream, const threads::ThreadInfo& thread) noexcept;
  void log_thread_name(const threads::ThreadInfo& thread) noexcept;
  void log_remainder(std::uint32_t thread_class, std::uint64_t ns) noexcept;
  void log_iterations(context::Node* region, IterationCounts::Kind kind, std::uint64_t count) noexcept;
  void log_killed_child(std::uint32_t pid, std::uint64_t now_ns) noexcept;
  /// Brings the header's elapsed and CPU time up to date.
  void log_time(std::uint64_t now_ns) noexcept;
  /// Makes those end just where the next chunk's begin.
  void end_at(const ChunkStart& next) noexcept;

  /// Null if there is no memory. Few programs count iterations, so the table is made when it is first asked for.
  [[nodiscard]] IterationCounts* iterations() noexcept;

 private:
  std::uint32_t serial_;
  ChunkStart start_;
  std::atomic<std::uint32_t> stream_count_;
  std::atomic<IterationCounts*> iterations_;
  std::atomic<bool> has_ended_;

 public:
  bool is_shared;
  std::atomic<std::uint64_t> heap_bytes;
  std::atomic<std::uint64_t> carried_bytes;  ///< What it took to repeat the live heap.
  Thinner thinner;
  /// By thread class. While samples are thinned, remainders wait here for the next first sample, and not in the file.
  std::array<std::atomic<std::uint64_t>, 64> remainder_ns;
  ProfileFile file;
  ModuleLog modules;
  NameLog names;
};

/// A value that means something in one chunk only, such as an id, and starts afresh in each.
template <typename T>
class ChunkLocal {
 public:
  [[nodiscard]] T& in(const Chunk& chunk) noexcept {
    if (serial_ != chunk.serial()) [[unlikely]] {
      serial_ = chunk.serial();
      value_ = {};
    }
    return value_;
  }

 private:
  std::uint32_t serial_ = 0;
  T value_{};
};

}  // namespace profrt::recording

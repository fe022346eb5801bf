#pragma once

// Samples, and the tables of theirs that need no symbols. The reader of recordings fills these too.

#include <cstdint>
#include <string>

#include "report/model/id.h"

namespace profrt::model {

/// What a value measures. Saved profiles hold these numbers.
enum class Metric : std::uint8_t {
  cpu_time,
  wall_time,
  alloc_bytes,
  alloc_count,
  live_bytes,
  peak_bytes,
  growth_bytes
};
enum class Unit : std::uint8_t { nanoseconds, bytes, count };

[[nodiscard]] constexpr Unit unit_of(Metric metric) {
  if (metric == Metric::cpu_time || metric == Metric::wall_time) return Unit::nanoseconds;
  return metric == Metric::alloc_count ? Unit::count : Unit::bytes;
}

[[nodiscard]] constexpr bool is_heap(Metric metric) { return unit_of(metric) != Unit::nanoseconds; }

/// Whether a sample, once it is in, keeps its value however the recording goes on.
[[nodiscard]] constexpr bool only_accumulates(Metric metric) { return metric <= Metric::alloc_count; }

/// Stacks form a tree, and a stack is its innermost node. A parent comes before its children. Stacks can be a million
/// frames deep, so never recurse over them. Two lines of one function are two nodes: CallTree merges them.
struct Stack {
  Id parent = none;
  Id frame = 0;

  friend bool operator==(const Stack&, const Stack&) = default;
};

struct Thread {
  Id process = 0;
  std::uint32_t tid = 0;  ///< 0 holds the time that belongs to no known thread.
  std::string name;
  std::uint32_t number = 0;  ///< While a recording is read, it tells apart threads that had one `tid` in turn.
};

/// Regions form a tree, as stacks do.
struct Region {
  Id parent = none;
  std::string name;
};

/// A node of a tree, which stands for a set of labels: its own, and those of its parents.
struct Label {
  /// In one set. It is twice what the runtime writes, and bounds the work that a damaged file can cause.
  static constexpr std::size_t most = 128;

  Id parent = none;
  std::string key;
  std::string value;
};

inline constexpr std::uint64_t never_ns = UINT64_MAX;

/// On a profile's timeline. The end is not part of it.
struct TimeRange {
  std::uint64_t from_ns = 0;
  std::uint64_t to_ns = never_ns;

  [[nodiscard]] bool contains(std::uint64_t time_ns) const { return time_ns >= from_ns && time_ns < to_ns; }
  friend bool operator==(const TimeRange&, const TimeRange&) = default;
};

/// When a heap sample's blocks were allocated, and when they were live. The runtime dates events by epochs, so blocks
/// count as allocated at the start of theirs, and as live from its peak or its end.
struct Lifetime {
  /// The time of allocation is not known, or lies before all that the profile covers.
  static constexpr std::uint64_t born_earlier = never_ns;

  std::uint64_t born_ns = born_earlier;
  std::uint64_t from_ns = 0;
  std::uint64_t until_ns = 0;  ///< The first moment at which they are gone.
  /// What is live in between. Both are 0 in a profile of version 1, which has only totals.
  std::uint64_t bytes = 0;
  std::uint64_t count = 0;
  std::uint64_t doubt_ns = 0;  ///< They may have been freed up to this long before `until_ns`.

  [[nodiscard]] bool covers(std::uint64_t time_ns) const { return from_ns <= time_ns && time_ns < until_ns; }
  friend bool operator==(const Lifetime&, const Lifetime&) = default;
};

/// The values of a heap sample, or a sum of them. All but the first two follow from the lifetime and the time range.
struct HeapValues {
  std::uint64_t alloc_bytes = 0;
  std::uint64_t alloc_count = 0;
  std::uint64_t live_bytes = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t growth_bytes = 0;
  std::uint64_t live_count = 0;  ///< It is no metric, but pprof has a column for it.
  Lifetime lifetime = {};        ///< A sum keeps its own.

  /// `metric` is one of the heap's.
  [[nodiscard]] std::uint64_t& operator[](Metric metric) {
    if (metric == Metric::alloc_count) return alloc_count;
    if (metric == Metric::live_bytes) return live_bytes;
    if (metric == Metric::growth_bytes) return growth_bytes;
    return metric == Metric::peak_bytes ? peak_bytes : alloc_bytes;
  }

  HeapValues& operator+=(const HeapValues& other) {
    alloc_bytes += other.alloc_bytes;
    alloc_count += other.alloc_count;
    live_bytes += other.live_bytes;
    peak_bytes += other.peak_bytes;
    growth_bytes += other.growth_bytes;
    live_count += other.live_count;
    return *this;
  }

  friend bool operator==(const HeapValues&, const HeapValues&) = default;
};

/// Why a thread was off the processor. All but the first two are ways of being blocked. Saved profiles hold these
/// numbers, so add kinds at the end.
enum class WaitKind : std::uint8_t {
  unknown,
  ready,  ///< It could have run, but had no processor.
  other,
  page_fault,
  futex,  ///< A lock, a condition or a thread. Where there is a stack, transform::mark_waits tells which.
  lock,
  condition,
  thread,
  sleep,
  signal,
  child,
  poll,
  file,
  network,
  pipe,
  device,
  count,
};

/// All observations of one stack, on one thread, in one context, during one slice of time.
///
/// A sample has a value in each of its profile's sample types. Time is wall-clock time, and CPU time too unless the
/// thread was waiting. The heap's values lie in a table of their own, so that millions of time samples do not pay for
/// them. A sample has either time or heap values, and its other values are 0.
struct Sample {
  Id stack = 0;
  Id thread = 0;
  Id region = none;
  Id labels = none;
  Id heap = none;                     ///< Its own entry of `heap_values`; `none` for a sample of time.
  bool waiting = false;               ///< The thread was off the processor: blocked, or ready to run.
  WaitKind wait = WaitKind::unknown;  ///< Why, if it was.
  std::uint8_t finding = 0;           ///< For the page, the number from 1 of the finding whose evidence it is.
  bool small_transfer = false;        ///< It was in a system call that, if it reads or writes, was given a few bytes.
  std::uint64_t time_ns = 0;          ///< The start of the slice: a multiple of Profile::slice_ns.
  std::uint64_t weight = 0;  ///< Its time; or its heap value in the profile's metric, failing that allocated bytes.
  std::uint64_t count = 0;   ///< May be 0, as for `[unsampled]`.

  [[nodiscard]] bool is_ready() const { return waiting && wait == WaitKind::ready; }
  /// What users see as waiting.
  [[nodiscard]] bool is_blocked() const { return waiting && wait != WaitKind::ready; }
};

struct HeapPoint {
  std::uint64_t time_ns = 0;
  std::uint64_t live_bytes = 0;
};

/// How far to trust a profile. The figures cover all that was recorded, whatever the filters kept.
struct ProfileStats {
  std::string clock;  ///< "perf", "posix", "perf and posix", or empty.
  std::uint32_t requested_hz = 0;
  std::uint64_t heap_sample_bytes = 0;  ///< 1 if every allocation was recorded.
  std::uint64_t thinning = 1;           ///< The most samples that one stands for, to keep a file within its cap.
  std::uint64_t samples = 0;
  std::uint64_t dropped_samples = 0;
  std::uint64_t cpu_ns = 0;
  std::uint64_t paused_ns = 0;
  std::uint64_t overhead_ns = 0;
  bool watches_waits = false;  ///< The overhead includes that of wall-clock mode.

  /// Weights: the total, and its parts. A heap profile's are in allocated bytes, whatever its metric.
  std::uint64_t total = 0;
  std::uint64_t incomplete = 0;
  std::uint64_t unsampled = 0;
  std::uint64_t loading = 0;
  std::uint64_t waiting = 0;
  std::uint64_t ready = 0;            ///< Of `waiting`.
  std::uint64_t waiting_samples = 0;  ///< Of `samples`.

  /// The weight that has stacks.
  [[nodiscard]] std::uint64_t sampled() const { return total - unsampled - loading; }
};

/// A metric in which a profile's samples have values.
struct SampleType {
  Metric metric = Metric::cpu_time;
  ProfileStats stats = {};
};

inline constexpr const char* unsampled_name = "[unsampled]";
inline constexpr const char* loading_name = "[program loading]";
inline constexpr const char* omitted_name = "[frames omitted]";
inline constexpr const char* task_name = "[task]";
inline constexpr const char* unplaced_name = "[unplaced kernel time]";
inline constexpr const char* waiting_name = "[waiting]";
inline constexpr const char* ready_name = "[ready to run]";

}  // namespace profrt::model

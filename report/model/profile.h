#pragma once

// A profile with names: what every writer takes.
//
// Every string is valid UTF-8 and free of control characters (see text::printable), but may hold anything else, such as
// quotes or markup. Tables may have entries that no sample refers to.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/model/id.h"
#include "symbolize/language.h"

namespace profrt::model {

/// What a weight measures.
enum class Metric : std::uint8_t { cpu_time, wall_time, alloc_bytes, alloc_count, live_bytes, peak_bytes };
enum class Unit : std::uint8_t { nanoseconds, bytes, count };

enum class FrameCategory : std::uint8_t {
  user,
  library,
  runtime,  ///< The C library, the loader, and a language's allocator, reference counts and scheduler.
  marker,   ///< No code: `[incomplete: REASON]`, `[frames omitted]`, `[unsampled]` and `[waiting]`.
};

/// One version of a source file. A profile of two builds can have a path twice. SourceText gives the lines.
struct SourceFile {
  /// For `modified_ns`: the file had already been written again when the profile was first read.
  static constexpr std::uint64_t overwritten = UINT64_MAX;

  std::string path;
  std::uint64_t modified_ns = 0;  ///< Of the version that was compiled; 0 if there was no such file to look at.
  std::map<std::uint32_t, std::string> kept_lines = {};   ///< Where that version is no longer on disk.
  std::map<std::uint32_t, std::uint16_t> checksums = {};  ///< Of sampled lines: a saved profile has no text.
};

struct Module {
  std::string name;  ///< The last part of `path`.
  std::string path;
};

/// The module of the functions that Lean interpreted.
inline constexpr std::string_view lean_interpreter_module = "[lean interpreter]";

struct Function {
  std::string name;  ///< The one to show.
  std::string full_name;
  Id file = none;
  std::uint32_t line = 0;  ///< Of the declaration; 0 if not known.
  Id module = none;
  FrameCategory category = FrameCategory::user;
  bool nameless = false;
};

/// A place in a function.
struct Frame {
  Id function = 0;
  Id file = none;
  std::uint32_t line = 0;
  bool inlined = false;  ///< Into its caller, which may be hidden: even a root can be inlined.

  friend bool operator==(const Frame&, const Frame&) = default;
};

/// Stacks form a tree, and a stack is its innermost node. A parent comes before its children. Stacks can be a million
/// frames deep, so never recurse over them. Two lines of one function are two nodes: CallTree merges them.
struct Stack {
  Id parent = none;
  Id frame = 0;

  friend bool operator==(const Stack&, const Stack&) = default;
};

/// One process image. All times count from the start of the profile's first process.
struct Process {
  std::uint32_t pid = 0;
  std::string name;     ///< The program, without its folder.
  std::string command;  ///< With its arguments.
  std::uint64_t start_ns = 0;
  std::uint64_t duration_ns = 0;
};

struct Thread {
  Id process = 0;
  std::uint32_t tid = 0;  ///< 0 holds the time that belongs to no known thread.
  std::string name;
};

/// Regions form a tree, as stacks do.
struct Region {
  Id parent = none;
  std::string name;
};

/// All observations of one stack, on one thread, in one region, during one slice of time.
struct Sample {
  Id stack = 0;
  Id thread = 0;
  Id region = none;
  Metric metric = Metric::cpu_time;  ///< Writers see only the profile's own.
  bool waiting = false;              ///< The thread was blocked. Writers see such a stack end in `[waiting]`.
  std::uint64_t time_ns = 0;         ///< The start of the slice: a multiple of Profile::slice_ns.
  std::uint64_t weight = 0;
  std::uint64_t count = 0;  ///< May be 0, as for `[unsampled]`.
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

  /// Weights: the total, and its parts. A heap profile's are in allocated bytes, whatever its metric.
  std::uint64_t total = 0;
  std::uint64_t incomplete = 0;
  std::uint64_t unsampled = 0;
  std::uint64_t loading = 0;
  std::uint64_t waiting = 0;
  std::uint64_t waiting_samples = 0;  ///< Of `samples`.

  /// The weight that has stacks.
  [[nodiscard]] std::uint64_t sampled() const { return total - unsampled - loading; }
};

struct HeapPoint {
  std::uint64_t time_ns = 0;
  std::uint64_t live_bytes = 0;
};

/// What the filters kept of a heap profile, by each metric.
struct HeapTotals {
  std::uint64_t alloc_bytes = 0;
  std::uint64_t alloc_count = 0;
  std::uint64_t live_bytes = 0;
  std::uint64_t peak_bytes = 0;
};

/// What a benchmark harness measured, before it is matched with samples.
struct HarnessResult {
  enum class Kind : std::uint8_t { libtest, criterion, declared, entries };

  Kind kind = Kind::declared;
  std::string name;              ///< The harness's for the benchmark, or the region's.
  Id process = 0;                ///< For libtest, whose output names none, the first of the run.
  std::uint64_t end_ns = 0;      ///< criterion: when it had finished with this benchmark.
  double iteration_ns = 0;       ///< libtest and criterion: the elapsed time of one iteration.
  std::uint64_t iterations = 0;  ///< Of a region: how many the program declared, or else its entries.
};

/// How many iterations a process's samples of a benchmark stand for, before any filter.
struct IterationCount {
  Id process = 0;
  std::string benchmark;
  double iterations = 0;    ///< 0 if they are not known.
  std::string advice = {};  ///< How to have them counted, if they are not.
};

/// A benchmark that both sides of a comparison ran, after their weights were scaled to the same work.
struct ComparedBenchmark {
  std::string name;
  double iterations = 0;
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

/// The profile that --diff compares against. It shares the other's tables, where a function of both has one entry.
struct Base {
  std::vector<Sample> samples;  ///< Only `stack`, `waiting`, `weight` and `count` mean anything.
  ProfileStats stats;
  std::vector<ComparedBenchmark> benchmarks = {};
};

struct Profile {
  Metric metric = Metric::cpu_time;
  /// What advice speaks of: `rust`, `lean`, or `c_or_unknown` for all others.
  symbolize::Language language = symbolize::Language::c_or_unknown;
  std::vector<SourceFile> files;
  std::vector<Module> modules;
  std::vector<Function> functions;
  std::vector<Frame> frames;
  std::vector<Stack> stacks;
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<Region> regions;
  std::vector<Sample> samples;  ///< In time order.

  std::uint64_t started_unix_ns = 0;
  std::uint64_t duration_ns = 0;
  std::uint64_t slice_ns = 1;  ///< A millisecond, or more where that would take too much memory.

  std::vector<HeapPoint> heap_over_time;  ///< Summed over the processes, in time order.
  HeapTotals heap;

  std::vector<HarnessResult> harness_results;
  std::vector<IterationCount> iteration_counts;

  ProfileStats stats;
  std::vector<std::string> filters;  ///< In words, such as "--focus parse". Empty if nothing was left out.
  std::vector<std::string> warnings;
  std::optional<Base> base;

  [[nodiscard]] Id function_id(Id stack) const { return frames[stacks[stack].frame].function; }
  [[nodiscard]] const Function& function_of(Id stack) const { return functions[function_id(stack)]; }
};

inline constexpr const char* unsampled_name = "[unsampled]";
inline constexpr const char* loading_name = "[program loading]";
inline constexpr const char* waiting_name = "[waiting]";

[[nodiscard]] constexpr Unit unit_of(Metric metric) {
  if (metric == Metric::cpu_time || metric == Metric::wall_time) return Unit::nanoseconds;
  return metric == Metric::alloc_count ? Unit::count : Unit::bytes;
}

[[nodiscard]] constexpr bool is_heap(Metric metric) { return unit_of(metric) != Unit::nanoseconds; }

}  // namespace profrt::model

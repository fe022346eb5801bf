#pragma once

// A profile with names: what every writer takes. It has the shape of pprof's profile.proto: sample types, samples with
// labels, locations, mappings and functions. Stacks are a tree and not lists, and samples have threads and times.
//
// Every string is valid UTF-8 and free of control characters (see text::printable), but may hold anything else, such as
// quotes or markup. Tables may have entries that no sample refers to.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/model/filter.h"
#include "report/model/finding.h"
#include "report/model/sample.h"
#include "report/model/warning.h"
#include "symbolize/instruction_role.h"
#include "symbolize/language.h"
#include "symbolize/line_range.h"

namespace profrt::model {

/// Whose code a function is. Saved profiles hold these numbers.
enum class FrameCategory : std::uint8_t {
  user,
  library,
  runtime,  ///< The C library, the loader, and a language's allocator, reference counts and scheduler.
  marker,   ///< No code: `[incomplete: REASON]`, `[unsampled]` and the like.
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

/// One build of a module. Addresses are those of its ELF file, so they are the same in every process.
struct Mapping {
  Id module = 0;
  std::string build_id;  ///< In hexadecimal; empty if it has none.
  /// Its executable segment. All are 0 if that is not known.
  std::uint64_t start = 0;
  std::uint64_t limit = 0;
  std::uint64_t file_offset = 0;
  /// What else its file is known by, as in symbolize::ModuleIdentity.
  std::uint64_t file_size = 0;
  std::uint64_t modified_ns = 0;
  std::uint64_t fingerprint = 0;
  std::string image = {};  ///< Raw bytes. A saved profile has none.

  friend bool operator==(const Mapping&, const Mapping&) = default;
};

/// An instruction. Its frames are a function and those that were inlined there.
struct Location {
  Id mapping = none;  ///< `none` for generated code.
  std::uint64_t address = 0;
};

/// The module of the functions that Lean interpreted.
inline constexpr std::string_view lean_interpreter_module = "[lean interpreter]";

/// Those of the declarations of a Lean file that was checked, and of the tactics and phases in them.
inline constexpr std::string_view lean_file_module = "[lean file]";
inline constexpr std::string_view lean_step_module = "[lean step]";

struct Function {
  std::string name;  ///< The one to show.
  std::string full_name;
  Id file = none;
  std::uint32_t line = 0;  ///< Of the declaration; 0 if not known.
  Id module = none;
  FrameCategory category = FrameCategory::user;
  bool nameless = false;
  /// For a loop, a lambda, a helper or a specialization, the name of the definition that holds it. Otherwise empty.
  std::string owner = {};
};

/// A place in a function.
struct Frame {
  Id function = 0;
  Id file = none;
  std::uint32_t line = 0;  ///< 0 if not known. But see `candidates`.
  bool inlined = false;    ///< Into its caller, which may be hidden: even a root can be inlined.
  /// `none` for code with no address, and in a profile that was loaded without: addresses split stacks very finely.
  Id location = none;
  symbolize::InstructionRole role = {};  ///< The same for all frames at an address.
  symbolize::LineRange candidates = {};  ///< As in symbolize::SourceFrame.

  /// The narrowest that is known.
  [[nodiscard]] symbolize::LineRange lines() const {
    return candidates.empty() ? symbolize::LineRange{line, line} : candidates;
  }

  friend bool operator==(const Frame&, const Frame&) = default;
};

/// One process image. All times count from the start of the profile's first process.
struct Process {
  std::uint32_t pid = 0;
  std::string name;     ///< The program, without its folder.
  std::string command;  ///< With its arguments.
  std::uint64_t start_ns = 0;
  std::uint64_t duration_ns = 0;
  std::uint64_t started_unix_ns = 0;  ///< With `pid`, it tells the copies of a recording.
  std::uint64_t run_id = 0;           ///< The same for a program and all that it started; 0 if not known.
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

/// What the filters kept of each run on the two sides of a comparison, in the order in which they were made.
struct RunTotals {
  std::vector<double> before;
  std::vector<double> after;
};

/// The profile that --diff compares against. It shares the other's tables, where a function of both has one entry.
struct Base {
  std::vector<Sample> samples;  ///< They have no thread, region or time.
  ProfileStats stats;
  std::vector<ComparedBenchmark> benchmarks = {};
  std::uint64_t duration_ns = 0;
  std::vector<Finding> findings = {};
  /// The two sides are copies of one recording, and the later holds every sample of the earlier.
  bool is_nested = false;
  /// Where they are copies but blocks were freed in between, the samples that both sides hold.
  std::vector<Sample> shared = {};
  RunTotals runs = {};  ///< Only for --fail-over.
};

struct Profile {
  std::vector<SampleType> sample_types = {{}};  ///< The first is the one that writers show.
  /// What advice speaks of: `rust`, `lean`, or `c_or_unknown` for all others.
  symbolize::Language language = symbolize::Language::c_or_unknown;
  std::vector<SourceFile> files;
  std::vector<Module> modules;
  std::vector<Mapping> mappings;
  std::vector<Location> locations;
  std::vector<Function> functions;
  std::vector<Frame> frames;
  std::vector<Stack> stacks;
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<Region> regions;
  std::vector<Label> labels;    ///< Keys rise from the root, so one set has one node.
  std::vector<Sample> samples;  ///< In time order.
  std::vector<HeapValues> heap_values;

  std::uint64_t started_unix_ns = 0;
  std::uint64_t duration_ns = 0;
  /// What --from and --to kept. It is not saved.
  TimeRange range;
  /// No idle time is left out of the timeline, so `started_unix_ns` makes each time one of the calendar.
  bool follows_calendar = false;
  std::uint64_t slice_ns = 1;  ///< A millisecond, or more where that would take too much memory.

  std::vector<HeapPoint> heap_over_time;  ///< Summed over the processes, in time order.
  HeapValues heap;                        ///< The sum of what the filters kept.

  std::vector<HarnessResult> harness_results;
  std::vector<IterationCount> iteration_counts;

  std::vector<Filter> filters;  ///< Empty if nothing was left out.
  std::vector<Warning> warnings;
  std::vector<Finding> findings;  ///< Largest first. They are found anew for each report, and never saved.
  std::optional<Base> base;

  [[nodiscard]] Metric metric() const { return sample_types.front().metric; }
  [[nodiscard]] const ProfileStats& stats() const { return sample_types.front().stats; }
  [[nodiscard]] ProfileStats& stats() { return sample_types.front().stats; }

  /// The part of `range` that the profile covers.
  [[nodiscard]] TimeRange shown_range() const {
    return {std::min(range.from_ns, duration_ns), std::min(range.to_ns, duration_ns)};
  }

  [[nodiscard]] Id function_id(Id stack) const { return frames[stacks[stack].frame].function; }
  [[nodiscard]] const Function& function_of(Id stack) const { return functions[function_id(stack)]; }
};

}  // namespace profrt::model

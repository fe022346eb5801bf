#pragma once

// What one profile file says, before any address has a name.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "format/layout.h"
#include "report/model/sample.h"
#include "report/model/warning.h"
#include "symbolize/module_identity.h"

namespace profrt::reading {

using format::Mode;
using model::none;
using model::Sample;
using model::Thread;

enum class Clock : std::uint8_t { unused, perf, posix };

/// A process for as long as it lives: pids are reused, start times tell the users apart.
struct ProcessKey {
  std::uint32_t pid = 0;
  std::uint64_t start_ticks = 0;

  friend bool operator==(const ProcessKey&, const ProcessKey&) = default;
};

/// One chunk of a process image's recording, from the file's header.
struct Process {
  std::filesystem::path file;
  std::uint32_t version = 0;
  std::uint64_t used_bytes = 0;
  std::uint64_t recording_id = 0;   ///< The same in all its chunks; 0 in version 1.
  std::uint64_t chunk = 0;          ///< From 0.
  std::uint64_t began_unix_ns = 0;  ///< The start of its recording's first chunk.
  bool was_asked_for = false;       ///< By `profrt record -p`.
  std::uint64_t keep_ns = 0;        ///< PROFRT_KEEP; 0 unless it is a chunk of a ring.
  Mode mode = Mode::cpu;            ///< The first that was asked for.
  format::ModeSet modes = 0;
  Clock clock = Clock::unused;
  std::uint32_t requested_hz = 0;
  std::uint64_t tick_ns = 0;
  std::uint64_t heap_sample_bytes = 0;
  std::uint64_t thinning = 1;  ///< The most samples that one stands for.

  ProcessKey key;
  std::vector<ProcessKey> ancestors;  ///< Parent first.
  std::uint64_t run_id = 0;
  std::uint64_t started_unix_ns = 0;
  std::uint64_t duration_ns = 0;  ///< Elapsed time, as far as the file knows.
  std::vector<std::string> command;

  bool forked = false;         ///< A child that has not called exec.
  bool exited = false;         ///< False if it is still running, was killed, or called exec.
  bool has_live_heap = false;  ///< It has repeated all the blocks that were live at its start.
  /// For the last chunk of a process that is taken to be running, how far its heap lasts. No file says this.
  std::uint64_t runs_until_unix_ns = 0;

  std::uint64_t cpu_ns_left_out = 0;      ///< A launcher's, or before profrt_start. It is in no other figure here.
  std::uint64_t cpu_ns_before_start = 0;  ///< Loading, and what was not left out of earlier images of the process.
  std::uint64_t cpu_ns = 0;               ///< The kernel's figure for the process, with `cpu_ns_before_start`.
  std::uint64_t paused_ns = 0;            ///< CPU time left out by profrt_pause.
  std::uint64_t overhead_ns = 0;      ///< Measured time in the sample handler, without the kernel's signal delivery.
  std::uint64_t dropped_samples = 0;  ///< Taken, but the file had no room. Their time is `[unsampled]`.
  std::uint64_t peak_held_bytes = 0;  ///< In heap mode, the most that its memory in RAM grew by.

  [[nodiscard]] bool has(Mode wanted) const { return (modes & set_of(wanted)) != 0; }
  [[nodiscard]] bool has_time() const { return has(Mode::cpu) || has(Mode::wall); }
  /// What its samples have values in. The first is that of its first mode.
  [[nodiscard]] std::vector<model::Metric> metrics() const;
};

enum class FrameKind : std::uint8_t {
  native,         ///< `module` and `address`, ready for Symbolizer::resolve.
  generated,      ///< Code in no module: `address`, ready for symbolize::name_generated.
  named,          ///< Named by the program: an interpreter's function, or generated code. `name`, `file` and `line`.
  declaration,    ///< Of a Lean file that is being checked. As `named`, with `function_line`.
  checking_step,  ///< A tactic or a phase in it: `name`.
  task,           ///< Between the stack that spawned a task and the task's own. `name` is "[task]".
  incomplete,  ///< Outermost frame of a stack that did not reach its thread's entry. `name` is "[incomplete: REASON]".
  elided,      ///< Stands for the middle of a stack past the depth limit. `name` is "[frames omitted]".
  unsampled,   ///< The only frame of time that could not be sampled. `name` is "[unsampled]".
  loading,     ///< The only frame of CPU time before the runtime started. `name` is "[program loading]".
  unplaced,    ///< Ends a stack that goes on by one of `next_frames`, nobody knows which. `name` is its marker.
};

/// A frame before it is symbolicated.
struct Frame {
  FrameKind kind = FrameKind::native;
  std::uint32_t module = 0;
  std::uint64_t address = 0;
  std::string name;
  std::string file;
  std::uint32_t line = 0;
  std::vector<std::uint32_t> next_frames = {};  ///< They come before this one in the table.
  std::uint32_t function_line = 0;
};

/// How often a `bench:` region ran.
struct RegionCounts {
  std::uint64_t entries = 0;
  std::uint64_t iterations = 0;  ///< What the program declared in it.
};

struct KilledChild {
  std::uint32_t pid = 0;
  std::uint64_t time_ns = 0;
};

/// The tables that samples refer to. Their text is as the file has it, and times count from the chunk's start,
/// but for the heap's lifetimes: see ReadOptions.
struct Recording {
  Process process;
  std::vector<model::SampleType> sample_types;  ///< Those of the first mode come first.
  std::vector<symbolize::ModuleIdentity> modules;
  std::vector<Frame> frames;  ///< Distinct, and each is used by some stack.
  std::vector<model::Stack> stacks;
  std::vector<model::Region> regions;
  std::vector<RegionCounts> region_counts;  ///< One for each region.
  std::vector<model::Label> labels;
  /// Renaming a thread starts another entry, unless the name so far was the one that it inherited.
  std::vector<Thread> threads;
  std::vector<model::HeapValues> heap_values;
  std::vector<model::HeapPoint> heap_over_time;  ///< In version 1, whose blocks have no lifetimes.
  bool has_heap_epochs = false;
  std::int64_t owed_cpu_ns = 0;  ///< For the next chunk: see ReadOptions.
  std::vector<KilledChild> killed_children;
  std::vector<model::Warning> warnings;  ///< Damage in the file, and what the runtime could not do.
};

}  // namespace profrt::reading

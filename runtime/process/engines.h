#pragma once

// The list of engines, and the names of their modes.

#include <array>
#include <string_view>

#include "runtime/engines/cpu/cpu_engine.h"
#include "runtime/engines/heap/heap_engine.h"
#include "runtime/engines/wall/wall_clock_sampler.h"
#include "runtime/sandbox/needs.h"
#include "runtime/signals/fault_window.h"

namespace profrt::process {

#pragma GCC visibility push(hidden)
extern constinit cpu::CpuEngine cpu_engine;
extern constinit wall::WallClockSampler wall_engine;
extern constinit heap::HeapEngine heap_engine;
#pragma GCC visibility pop

// Not `inline`: see format::lean_interpreter_file.
constexpr std::array<engines::Engine*, 3> all_engines = {&cpu_engine, &wall_engine, &heap_engine};
/// By format::Mode.
constexpr std::array<std::string_view, 3> mode_names = {"cpu", "wall", "heap"};

/// What a thread must be allowed if it is to be recorded.
[[nodiscard]] inline sandbox::Need needs_of(const recording::Settings& settings) noexcept {
  using sandbox::Need;
  return Need::signals | (cpu_engine.runs_in(settings) ? Need::cpu_clocks : Need{}) |
         (signals::are_faults_ignored() ? Need::ignored_faults : Need{});
}

/// Calls `visit(Engine&)` for each that runs in the recording.
template <typename Visit>
void for_each_engine(const recording::Recording& recording, Visit visit) noexcept {
  for (engines::Engine* const engine : all_engines) {
    if (engine->runs_in(recording)) visit(*engine);
  }
}

}  // namespace profrt::process

// The C API, less profrt_backtrace. Each call goes to the leading copy's version of a function here.

#include <cstring>

#include "format/benchmark.h"
#include "runtime/process/copies.h"
#include "runtime/process/heap_mode.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/state.h"

namespace profrt::process {
namespace {

using sampler::IterationCounts;
using sampler::Names;

std::string_view name_of(const char* name) noexcept {
  if (name == nullptr) return {};
  std::size_t size = 0;
  while (size < Names::longest && name[size] != '\0') ++size;
  return {name, size};
}

int is_recording() noexcept { return state.sampler.recorder.is_on() ? 1 : 0; }

void set_paused(bool paused) noexcept { state.sampler.is_paused.store(paused, std::memory_order_relaxed); }

bool is_benchmark(std::string_view region) noexcept { return region.starts_with(format::benchmark_region_prefix); }

[[gnu::noinline]] void count_in(std::uint32_t region, IterationCounts::Kind kind, std::uint64_t amount) noexcept {
  sampler::Recorder& recorder = state.sampler.recorder;
  if (!recorder.is_on() || state.sampler.is_paused.load(std::memory_order_relaxed)) return;
  const std::uint64_t count = recorder.names()->iterations.add(recorder.number(), region, kind, amount);
  if (count == 0 || !state.sampler.router.is_own_process()) return;
  if (const sampler::Recorder::Use use{recorder}) recorder.log_iterations(region, kind, count);
}

void iterations(std::uint64_t count) noexcept {
  if (this_thread.thread == nullptr) return;
  std::uint32_t region = this_thread.thread->regions.current.load(std::memory_order_relaxed);
  log::NameTable& regions = state.sampler.recorder.names()->regions;
  while (region != 0 && !is_benchmark(regions.text(region))) region = regions.entry(region).number;
  if (region != 0) count_in(region, IterationCounts::Kind::declared, count);
}

void region_begin(const char* name) noexcept {
  if (this_thread.thread == nullptr) return;
  sampler::RegionStack& regions = this_thread.thread->regions;
  sampler::Recorder& recorder = state.sampler.recorder;
  if (regions.left_out == 0 && regions.depth < sampler::RegionStack::deepest) {
    const std::string_view text = name_of(name);
    if (const std::uint32_t id =
            recorder.names()->regions.intern(regions.current.load(std::memory_order_relaxed), text)) {
      if (is_benchmark(text)) count_in(id, IterationCounts::Kind::entries, 1);
      regions.current.store(id, std::memory_order_release);
      ++regions.depth;
      return;
    }
    recorder.notice(format::Diagnostic::too_many_names);
  }
  ++regions.left_out;
}

void region_end() noexcept {
  if (this_thread.thread == nullptr) return;
  sampler::RegionStack& regions = this_thread.thread->regions;
  if (regions.left_out != 0) {
    --regions.left_out;
  } else if (const std::uint32_t id = regions.current.load(std::memory_order_relaxed); id != 0) {
    regions.current.store(state.sampler.recorder.names()->regions.entry(id).number, std::memory_order_release);
    --regions.depth;
  }
}

// Frames and fibers are tracked with profiling off too, so that a recording that starts later has whole stacks.

void frame_push(profrt_frame* frame) noexcept {
  frame->caller = this_thread.context.frames;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  this_thread.context.frames = frame;
}

void frame_pop(profrt_frame* frame) noexcept { this_thread.context.frames = frame->caller; }

void fiber_switch(profrt_fiber* fiber) noexcept {
  sampler::ThreadContext& context = this_thread.context;
  (context.fiber != nullptr ? context.fiber->frames : context.own_frames) = context.frames;
  context.fiber = fiber;
  context.frames = fiber != nullptr ? fiber->frames : context.own_frames;
}

void name_code(const void* start, std::size_t size, const char* name) noexcept {
  sampler::Recorder& recorder = state.sampler.recorder;
  if (!recorder.is_on() || !state.sampler.router.is_own_process()) return;
  const os::AddressRange code{reinterpret_cast<std::uintptr_t>(start), reinterpret_cast<std::uintptr_t>(start) + size};
  const std::uint32_t id = sampler::intern_function(recorder.names()->functions, name_of(name), {}, 0);
  if (id == 0) return recorder.notice(format::Diagnostic::too_many_names);
  if (const sampler::Recorder::Use use{recorder, false}) recorder.log_generated_code(code, id);
  recorder.names()->generated.add(code, id);
}

}  // namespace

constinit const Api own_api = {sizeof(Api),
                               start_from_environment_once,
                               start_from_code,
                               stop,
                               is_recording,
                               set_paused,
                               region_begin,
                               region_end,
                               frame_push,
                               frame_pop,
                               fiber_switch,
                               name_code,
                               on_reported_allocation,
                               on_reported_free,
                               iterations};

}  // namespace profrt::process

using profrt::process::leader;

#define PROFRT_EXPORT extern "C" [[gnu::visibility("default")]]

PROFRT_EXPORT void profrt_pause() { leader().set_paused(true); }
PROFRT_EXPORT void profrt_resume() { leader().set_paused(false); }
PROFRT_EXPORT void profrt_region_begin(const char* name) { leader().region_begin(name); }
PROFRT_EXPORT void profrt_region_end() { leader().region_end(); }
PROFRT_EXPORT void profrt_iterations(std::size_t count) {
  if (leader().size > offsetof(profrt::process::Api, iterations)) leader().iterations(count);
}

PROFRT_EXPORT int profrt_start(const char* mode, const char* folder) {
  return profrt::process::elect_leader().start(mode, folder);
}
PROFRT_EXPORT void profrt_stop() { leader().stop(); }
PROFRT_EXPORT int profrt_is_recording() { return leader().is_recording(); }

PROFRT_EXPORT void profrt_frame_push(profrt_frame* frame, const profrt_function* function) {
  frame->function = function;
  frame->native_frame = __builtin_dwarf_cfa();
  leader().frame_push(frame);
}
PROFRT_EXPORT void profrt_frame_pop(profrt_frame* frame) { leader().frame_pop(frame); }

PROFRT_EXPORT void profrt_fiber_init(profrt_fiber* fiber, const void* stack, std::size_t size) {
  *fiber = {static_cast<const char*>(stack), static_cast<const char*>(stack) + size, nullptr, {}};
}
PROFRT_EXPORT void profrt_fiber_switch(profrt_fiber* fiber) { leader().fiber_switch(fiber); }

PROFRT_EXPORT void profrt_name_code(const void* start, std::size_t size, const char* name) {
  leader().name_code(start, size, name);
}

/// profrt_heap_alloc, past its entry in arch/entry.S.
extern "C" void profrt_heap_alloc_from(const void* block, std::size_t size,
                                       const profrt::arch::CallFrame& caller) noexcept {
  leader().heap_alloc(block, size, caller);
}
PROFRT_EXPORT void profrt_heap_free(const void* block) { leader().heap_free(block); }

// The C API, less profrt_backtrace. Each call goes to the leading copy's version of a function here.

#include <utility>

#include "format/benchmark.h"
#include "runtime/process/copies.h"
#include "runtime/process/engines.h"
#include "runtime/process/lean_tasks.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/threads.h"

namespace profrt::process {
namespace {

using recording::IterationCounts;

std::string_view name_of(const char* name) noexcept {
  if (name == nullptr) return {};
  std::size_t size = 0;
  while (size < context::longest_name && name[size] != '\0') ++size;
  return {name, size};
}

int is_recording() noexcept { return state.recorder.is_on() ? 1 : 0; }

void set_paused(bool paused) noexcept { state.recorder.shared.is_paused.store(paused, std::memory_order_relaxed); }

/// Calls `change(ThreadContext&)` with the caller's, unless there is no memory for one.
template <typename Change>
[[gnu::always_inline]] inline void change_context(Change change) noexcept {
  context::ThreadContext* current = this_thread.context.load(std::memory_order_relaxed);
  if (current == nullptr || !this_thread.is_exit_watched) [[unlikely]]
    current = open_context();
  if (current != nullptr) change(*current);
  if (!this_thread.is_exit_watched) [[unlikely]]
    close_context_if_idle();
}

bool is_benchmark(const context::Node& region) noexcept {
  return region.text().starts_with(format::benchmark_region_prefix);
}

[[gnu::noinline]] void count_in(context::Node& region, IterationCounts::Kind kind, std::uint64_t amount) noexcept {
  const recording::Recorder::Guard recording(state.recorder);
  if (!recording || recording->is_paused()) return;
  recording::Chunk* chunk = recording->existing_chunk();
  if (chunk == nullptr && state.router.is_own_process()) chunk = recording->chunk();
  if (chunk == nullptr) return;
  IterationCounts* const counts = chunk->iterations();
  const std::optional<std::uint64_t> count = counts != nullptr ? counts->add(region.hash, kind, amount) : std::nullopt;
  if (!count) return recording->report(format::Diagnostic::too_many_names);
  if (*count != 0 && state.router.is_own_process()) chunk->log_iterations(&region, kind, *count);
}

void iterations(std::uint64_t count) noexcept {
  if (!state.recorder.is_on()) return;
  context::Node* region = this_thread.tags().region;
  while (region != nullptr && !is_benchmark(*region)) region = region->outer();
  if (region != nullptr) count_in(*region, IterationCounts::Kind::declared, count);
}

void region_begin(const char* name) noexcept {
  change_context([&](context::ThreadContext& thread) {
    context::Node* const region = thread.begin_region(state.names, name_of(name));
    if (region != nullptr && is_benchmark(*region)) count_in(*region, IterationCounts::Kind::entries, 1);
  });
}

void region_end() noexcept {
  change_context([](context::ThreadContext& thread) { thread.end_region(state.names); });
}

void label(const char* key, const char* value) noexcept {
  if (key == nullptr) return;
  change_context([&](context::ThreadContext& thread) {
    const auto text = value != nullptr ? std::optional(name_of(value)) : std::nullopt;
    if (!thread.set_label(state.names, name_of(key), text) && is_recording_here())
      state.recorder.report(format::Diagnostic::too_many_labels);
  });
}

/// A profrt_context is a context::Context.
profrt_context* context_capture() noexcept {
  context::Context* captured = nullptr;
  change_context([&](context::ThreadContext& thread) { captured = thread.capture(state.names); });
  return reinterpret_cast<profrt_context*>(captured);
}

void context_enter(profrt_context* captured) noexcept {
  change_context([&](context::ThreadContext& thread) {
    if (follows_lean_tasks) [[unlikely]]
      return enter_keeping_spawner(thread, reinterpret_cast<context::Context*>(captured));
    thread.enter(state.names, reinterpret_cast<context::Context*>(captured));
  });
}

void context_leave() noexcept {
  change_context([](context::ThreadContext& thread) { thread.leave(state.names); });
}

void context_release(profrt_context* captured) noexcept {
  context::release_captured(state.names, reinterpret_cast<context::Context*>(captured));
}

context::FiberHandle handle_of(profrt_fiber* fiber) noexcept {
  return {fiber, fiber != nullptr ? &fiber->reserved[0] : nullptr};
}

// Frames and fibers are tracked with profiling off too, so that a recording that starts later has whole stacks.

void frame_push(profrt_frame* frame) noexcept {
  frame->caller = this_thread.stacks.frames;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  this_thread.stacks.frames = frame;
}

void frame_pop(profrt_frame* frame) noexcept { this_thread.stacks.frames = frame->caller; }

void fiber_switch(profrt_fiber* next) noexcept {
  stack::ThreadStacks& stacks = this_thread.stacks;
  profrt_fiber* const last = stacks.fiber;
  if (next == last) return;
  (last != nullptr ? last->frames : stacks.own_frames) = stacks.frames;
  stacks.fiber = next;
  stacks.frames = next != nullptr ? next->frames : stacks.own_frames;
  change_context([&](context::ThreadContext& thread) {
    thread.switch_fiber(state.names, state.suspended_contexts, handle_of(last), handle_of(next));
  });
}

void fiber_destroy(profrt_fiber* fiber) noexcept { state.suspended_contexts.forget(state.names, fiber); }

void fiber_init(profrt_fiber* fiber) noexcept {
  fiber_destroy(fiber);
  if (context::ThreadContext* const thread = this_thread.context.load(std::memory_order_relaxed))
    thread->pass_on(state.names, state.suspended_contexts, handle_of(fiber));
}

[[gnu::cold]] void name_code(const void* start, std::size_t size, const char* name) noexcept {
  recording::Shared& shared = state.recorder.shared;
  const os::AddressRange code{reinterpret_cast<std::uintptr_t>(start), reinterpret_cast<std::uintptr_t>(start) + size};
  if (!shared.code.generated.add(state.names, shared.readers, code, name_of(name)) && is_recording_here())
    state.recorder.report(format::Diagnostic::too_many_names);
}

void heap_alloc(const void* block, std::size_t size, const arch::CallFrame& caller) noexcept {
  heap_engine.on_reported_allocation(block, size, caller);
}

void heap_free(const void* block) noexcept { heap_engine.on_reported_free(block); }

}  // namespace

constinit const Api own_api = {sizeof(Api),     start_from_environment_once,
                               start_from_code, stop,
                               is_recording,    set_paused,
                               region_begin,    region_end,
                               frame_push,      frame_pop,
                               fiber_switch,    name_code,
                               heap_alloc,      heap_free,
                               iterations,      label,
                               context_capture, context_enter,
                               context_leave,   context_release,
                               fiber_init,      fiber_destroy};

}  // namespace profrt::process

using profrt::process::leader;

#define PROFRT_EXPORT extern "C" [[gnu::visibility("default")]]

/// A leader of an earlier release has none.
static bool has_contexts() noexcept { return leader().size > offsetof(profrt::process::Api, label); }

PROFRT_EXPORT void profrt_pause() { leader().set_paused(true); }
PROFRT_EXPORT void profrt_resume() { leader().set_paused(false); }
PROFRT_EXPORT void profrt_region_begin(const char* name) { leader().region_begin(name); }
PROFRT_EXPORT void profrt_region_end() { leader().region_end(); }
PROFRT_EXPORT void profrt_iterations(std::size_t count) {
  if (leader().size > offsetof(profrt::process::Api, iterations)) leader().iterations(count);
}

PROFRT_EXPORT void profrt_label(const char* key, const char* value) {
  if (has_contexts()) leader().label(key, value);
}
PROFRT_EXPORT profrt_context* profrt_context_capture() { return has_contexts() ? leader().context_capture() : nullptr; }
PROFRT_EXPORT void profrt_context_enter(profrt_context* context) {
  if (has_contexts()) leader().context_enter(context);
}
PROFRT_EXPORT void profrt_context_leave() {
  if (has_contexts()) leader().context_leave();
}
PROFRT_EXPORT void profrt_context_release(profrt_context* context) {
  if (has_contexts()) leader().context_release(context);
}

/// For link/calls_start.c.
PROFRT_EXPORT int profrt_on_start(const char* mode, const char* folder) {
  return profrt::process::elect_leader().start(mode, folder);
}
PROFRT_EXPORT [[gnu::weak]] int profrt_start(const char* mode, const char* folder) {
  return profrt_on_start(mode, folder);
}
PROFRT_EXPORT void profrt_stop() { leader().stop(); }
PROFRT_EXPORT int profrt_is_recording() { return leader().is_recording(); }

PROFRT_EXPORT void profrt_frame_push(profrt_frame* frame, const profrt_function* function) {
  frame->function = function;
  frame->native_frame = PROFRT_OWN_CFA();
  leader().frame_push(frame);
}
PROFRT_EXPORT void profrt_frame_pop(profrt_frame* frame) { leader().frame_pop(frame); }

PROFRT_EXPORT void profrt_fiber_destroy(profrt_fiber* fiber) {
  if (has_contexts()) leader().fiber_destroy(fiber);
}
PROFRT_EXPORT void profrt_fiber_init(profrt_fiber* fiber, const void* stack, std::size_t size) {
  *fiber = {static_cast<const char*>(stack), static_cast<const char*>(stack) + size, nullptr, {}};
  if (has_contexts()) leader().fiber_init(fiber);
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

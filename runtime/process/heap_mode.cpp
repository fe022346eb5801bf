#include "runtime/process/heap_mode.h"

#include "runtime/arch/stack_switch.h"
#include "runtime/libc/loader.h"
#include "runtime/process/threads.h"

/// In arch/entry.S. It calls profrt_hook_allocated_from.
extern "C" [[gnu::visibility("hidden")]] void profrt_hook_allocated(const void* block, std::size_t size) noexcept;

namespace profrt::process {
namespace {

constexpr std::uintptr_t stack_needed = 16 << 10;

/// For threads from before the start, and those that libc makes for itself.
[[gnu::noinline]] void adopt_allocating_thread() noexcept {
  if (this_thread.has_ended || this_thread.heap.is_inside || !state.sampler.router.is_own_process()) return;
  this_thread.heap.is_inside = true;
  os::SignalsBlocked blocked;
  adopt_this_thread(blocked.mask, nullptr);
  this_thread.heap.is_inside = false;
}

void record(heap::Countdown& countdown, const void* block, std::size_t size, const arch::CallFrame& caller,
            std::size_t skipped) noexcept {
  if (this_thread.thread == nullptr) [[unlikely]]
    adopt_allocating_thread();
  sampler::Thread* const thread = this_thread.thread;
  const auto work = [&] {
    state.heap_profiler->on_allocation(state.sampler, thread, this_thread.heap, countdown, block, size, caller,
                                       skipped);
  };

  // A fiber, or a stack that is nearly full, may have no room for a walk. Moving off it costs two system calls.
  const std::uintptr_t sp = arch::stack_pointer();
  const std::uintptr_t deepest = sp - stack_needed;
  if (thread == nullptr || this_thread.context.bounds.reach(deepest).contains(deepest, stack_needed) ||
      thread->own_stack().contains(sp)) [[likely]]
    return work();
  const os::SignalsBlocked blocked;
  arch::call_on_stack(thread->own_stack().high, work);
}

void on_free(const void* block) noexcept { state.heap_profiler->on_free(state.sampler, this_thread.heap, block); }

void on_failed_realloc(const void* block) noexcept {
  state.heap_profiler->on_failed_realloc(state.sampler, this_thread.heap, block);
}

/// The hooks that the program's calls of malloc reach first.
heap::HooksLink* find_hooks() noexcept {
  heap::HooksLink* found = nullptr;
  libc::for_each_noted(heap::hooks_note_type, [&](std::uintptr_t address) {
    auto* const hooks = reinterpret_cast<heap::HooksLink*>(address);
    if (reinterpret_cast<void*>(hooks->own_malloc) == libc::find_symbol("malloc")) found = hooks;
  });
  return found;
}

}  // namespace

extern "C" void profrt_hook_allocated_from(const void* block, std::size_t size,
                                           const arch::CallFrame& caller) noexcept {
  record(state.heap_hooks->countdown(), block, size, caller, 1);
}

std::string_view start_heap_mode() noexcept {
  sampler::Recorder& recorder = state.sampler.recorder;
  if (state.heap_profiler == nullptr) state.heap_profiler = heap::Profiler::create();
  if (state.heap_profiler == nullptr) {
    recorder.notice(format::Diagnostic::heap_table_full);
    return {};
  }
  state.is_heap_mode = true;

  heap::HooksLink* const hooks = state.heap_hooks = find_hooks();
  if (hooks == nullptr) {
    recorder.notice(format::Diagnostic::malloc_not_hooked, !recorder.settings().quiet);
    return format::text_of(format::Diagnostic::malloc_not_hooked);
  }
  hooks->allocated = profrt_hook_allocated;
  hooks->freed = on_free;
  hooks->kept = on_failed_realloc;
  hooks->prepare();
  hooks->countdown() = {};
  hooks->filter.store(&state.heap_profiler->filter(), std::memory_order_release);
  return {};
}

void stop_heap_mode() noexcept {
  if (!state.is_heap_mode.exchange(false)) return;
  if (state.heap_hooks != nullptr) state.heap_hooks->filter = nullptr;
  state.heap_profiler->quiesce(this_thread.heap);
}

void restart_heap_mode_after_fork() noexcept {
  if (state.heap_profiler == nullptr) return;
  state.heap_profiler->after_fork();
  // Or the child's first allocations would only use up the parent's way to its next sample.
  this_thread.heap.countdown = {};
  if (state.heap_hooks != nullptr) state.heap_hooks->countdown() = {};
}

void on_reported_allocation(const void* block, std::size_t size, const arch::CallFrame& caller) noexcept {
  if (!state.is_heap_mode.load(std::memory_order_acquire) || block == nullptr) return;
  if (state.heap_hooks != nullptr && state.heap_hooks->has_just_seen(block, size)) return;
  if (this_thread.heap.countdown.take(size)) record(this_thread.heap.countdown, block, size, caller, 0);
}

void on_reported_free(const void* block) noexcept {
  if (state.is_heap_mode.load(std::memory_order_acquire) && block != nullptr &&
      state.heap_profiler->filter().may_hold(block))
    on_free(block);
}

}  // namespace profrt::process

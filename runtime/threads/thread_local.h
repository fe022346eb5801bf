#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/context/context.h"
#include "runtime/libc/process.h"
#include "runtime/stack/thread_stacks.h"
#include "runtime/threads/registry.h"

namespace profrt::threads {

/// What each thread has whether or not anything is recorded. It is small, since it takes static TLS, which a signal
/// handler may touch; the dynamic kind can allocate.
struct ThreadLocal {
  /// Set once the thread is *bound*: it has our alternate stack, and its signal mask is virtual. Only the thread itself
  /// can do that, so one that another has attached is bound at its first signal.
  Thread* thread = nullptr;
  Entry* entry = nullptr;
  bool is_exit_watched = false;
  bool has_ended = false;
  /// An engine is at work outside a handler. A handler that interrupts it must not wait for its locks, and the time is
  /// the profiler's overhead.
  bool is_in_engine = false;
  std::uint8_t destructor_rounds = 0;
  stack::ThreadStacks stacks;
  std::atomic<context::ThreadContext*> context{nullptr};  ///< Null while there has been no need for one.

  [[nodiscard]] context::Tags tags() const noexcept {
    const context::ThreadContext* const current = context.load(std::memory_order_relaxed);
    return current != nullptr ? current->tags() : context::Tags{};
  }
};

#pragma GCC visibility push(hidden)
[[PROFRT_SIGNAL_SAFE_TLS]] extern constinit thread_local ThreadLocal this_thread;
#pragma GCC visibility pop

/// The caller's Thread if it is bound and attached, which stays so while a Recorder::Guard is true. Signal-safe.
[[nodiscard]] inline Thread* attached_caller() noexcept {
  Thread* const thread = this_thread.thread;
  return thread != nullptr && thread->is_attached.load(std::memory_order_acquire) ? thread : nullptr;
}

}  // namespace profrt::threads

#pragma once

// The runtime's only global state. All of it starts as zeroed memory, so a program that is not profiled runs no
// constructor and touches next to none of it.

#include <pthread.h>

#include <atomic>

#include "runtime/heap/profiler.h"
#include "runtime/sampler/sampler.h"
#include "runtime/wall/watcher.h"

namespace profrt::process {

struct BacktraceSlot;

struct ThreadLocal {
  sampler::Thread* thread = nullptr;  ///< Null if the thread is not sampled.
  BacktraceSlot* backtrace_slot = nullptr;
  bool has_ended = false;
  sampler::ThreadContext context;
  heap::ThreadState heap;
};

struct State {
  std::atomic<bool> has_read_environment{false};
  std::atomic<bool> is_starting_or_stopping{false};
  bool is_prepared = false;
  unsigned thread_key = 0;
  long first_session = 0;

  heap::Profiler* heap_profiler = nullptr;
  heap::HooksLink* heap_hooks = nullptr;
  std::atomic<bool> is_heap_mode{false};

  wall::Watcher watcher;
  pthread_t watcher_thread{};
  std::atomic<bool> has_watcher_thread{false};

  sampler::Sampler sampler;
};

#pragma GCC visibility push(hidden)
extern constinit State state;
/// Static TLS, which a signal handler may touch; the dynamic kind can allocate.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadLocal this_thread;
#pragma GCC visibility pop

}  // namespace profrt::process

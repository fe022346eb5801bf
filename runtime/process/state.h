#pragma once

// The runtime's only global state. All of it starts as zeroed memory, so a program that is not profiled runs no
// constructor and touches next to none of it.

#include <atomic>

#include "runtime/sampler/sampler.h"

namespace profrt::process {

struct BacktraceSlot;

struct ThreadLocal {
  sampler::Thread* thread = nullptr;  ///< Null if the thread is not sampled.
  BacktraceSlot* backtrace_slot = nullptr;
  bool has_ended = false;
  sampler::ThreadContext context;
};

struct State {
  std::atomic<bool> has_read_environment{false};
  std::atomic<bool> is_starting_or_stopping{false};
  bool is_prepared = false;
  unsigned thread_key = 0;
  sampler::Sampler sampler;
};

#pragma GCC visibility push(hidden)
extern constinit State state;
/// Static TLS, which a signal handler may touch; the dynamic kind can allocate.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadLocal this_thread;
#pragma GCC visibility pop

}  // namespace profrt::process

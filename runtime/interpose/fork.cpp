// The ways to make a process that run no atfork handler. syscall.cpp has one more.

#include <sched.h>

#include <cstdarg>

#include "runtime/arch/stack_switch.h"
#include "runtime/libc/functions.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/state.h"

namespace profrt::process {
namespace {

struct ChildStart {
  int (*routine)(void*);
  void* argument;
};

/// The stack that clone was given may be small.
void with_room(void (*work)() noexcept) noexcept {
  constexpr std::size_t size = 64 << 10;
  if (!state.router.has_started()) return work();
  void* const stack = os::allocate(size);
  if (stack != nullptr) arch::call_on_stack(reinterpret_cast<std::uintptr_t>(stack) + size, work);
  os::release(stack, size);
}

/// The child has a copy of its parent's memory, and so of `start`.
int run_child(void* start) {
  const auto [routine, argument] = *static_cast<ChildStart*>(start);
  with_room(after_bare_fork);
  const int status = routine(argument);
  with_room(note_exit);
  return status;
}

}  // namespace
}  // namespace profrt::process

using namespace profrt;
using namespace profrt::process;

#pragma GCC visibility push(default)
extern "C" {

[[gnu::weak]] int clone(int (*routine)(void*), void* stack, int flags, void* argument, ...) {
  va_list rest;
  va_start(rest, argument);
  auto* const parent_tid = va_arg(rest, pid_t*);
  auto* const tls = va_arg(rest, void*);
  auto* const child_tid = va_arg(rest, pid_t*);
  va_end(rest);

  ChildStart start{routine, argument};
  const bool is_like_fork = (flags & (CLONE_VM | CLONE_SETTLS)) == 0 && routine != nullptr;
  if (is_like_fork) note_fork();
  return libc::clone(is_like_fork ? run_child : routine, stack, flags, is_like_fork ? &start : argument, parent_tid,
                     tls, child_tid);
}

/// dynamic_only.c makes this one _Fork.
pid_t profrt_on_fork() noexcept {
  note_fork();
  const pid_t child = libc::bare_fork();
  if (child == 0) after_bare_fork();
  return child;
}
}
#pragma GCC visibility pop

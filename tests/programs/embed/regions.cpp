// Pausing and regions. The argument names a scenario.
#include <linux/seccomp.h>
#include <profrt.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <string>
#include <thread>

#include "burn.h"

HOT(hot_before)
HOT(hot_inside)
HOT(hot_inner)
HOT(hot_thread)
HOT(hot_after)

static void pausing() {
  hot_before();
  profrt_pause();
  profrt_pause();
  hot_inside();
  std::thread(hot_thread).join();
  profrt_resume();
  hot_after();
}

static void nesting() {
  hot_before();
  char name[] = "outer";
  profrt_region_begin(name);
  memset(name, 'x', sizeof name - 1);
  try {
    const profrt::Region region("inner");
    hot_inner();
    throw 1;
  } catch (int) {
    hot_inside();
  }
  std::thread(hot_thread).join();
  profrt_region_end();
  profrt_region_end();
  hot_after();
}

static void too_deep() {
  for (int depth = 1; depth <= 1000; ++depth) profrt_region_begin(std::to_string(depth).c_str());
  hot_inner();
  for (int depth = 1000; depth > 1; --depth) profrt_region_end();
  hot_inside();
  profrt_region_end();
  const profrt::Region region(std::string(5000, 'x').c_str());
  hot_after();
}

static void many_names() {
  const profrt::Region outer("outer");
  for (int number = 0; number < 70000; ++number) const profrt::Region region(std::to_string(number).c_str());
  const profrt::Region late("late");
  hot_inside();
}

/// In seccomp's strict mode, any system call but read, write, sigreturn and exit kills the thread. The handler makes
/// some, so the signals are held back.
static void no_system_call() {
  const unsigned long all_signals = ~0UL;
  CHECK(syscall(SYS_rt_sigprocmask, 0, &all_signals, nullptr, sizeof all_signals) == 0);
  static const profrt_function function = {"f", nullptr, 0};
  profrt_fiber fiber;
  profrt_fiber_init(&fiber, &fiber, sizeof fiber);
  CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
  for (int round = 0; round < 1000; ++round) {
    const char name[] = {static_cast<char>('a' + round % 26), static_cast<char>('0' + round / 26), '\0'};
    const profrt::Region region(name);
    profrt_label("round", name);
    profrt_context* const context = profrt_context_capture();
    profrt_context_enter(context);
    profrt_context_leave();
    profrt_context_release(context);
    profrt_frame frame;
    profrt_frame_push(&frame, &function);
    profrt_fiber_switch(&fiber);
    profrt_fiber_switch(nullptr);
    profrt_frame_pop(&frame);
    profrt_pause();
    profrt_resume();
  }
  syscall(SYS_exit, 0);
}

int main(int, char** arguments) {
  const scenario scenarios[] = {{"pausing", pausing},
                                {"nesting", nesting},
                                {"too_deep", too_deep},
                                {"many_names", many_names},
                                {"no_system_call", no_system_call},
                                {}};
  return run_scenario(scenarios, arguments[1]);
}

// Preloaded, it gives every thread the perf task clock at the rate that profrt would use and a handler that does
// nothing: the least that any profiler on that clock can cost.

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace {

/// The middle of the range that the runtime draws its period from.
constexpr unsigned long period_ns = 967'500;

void start_clock() {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  const char* hz = std::getenv("PROFRT_HZ");
  attributes.sample_period = period_ns * 1000 / (hz != nullptr ? std::strtoul(hz, nullptr, 10) : 1000);
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  const auto descriptor = static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
  const f_owner_ex owner{F_OWNER_TID, gettid()};
  if (descriptor < 0 || fcntl(descriptor, F_SETSIG, SIGURG) != 0 || fcntl(descriptor, F_SETOWN_EX, &owner) != 0 ||
      fcntl(descriptor, F_SETFL, O_ASYNC) != 0) {
    std::perror("the perf clock");
    _exit(1);
  }
}

[[gnu::constructor]] void start() {
  struct sigaction action{};
  action.sa_sigaction = [](int, siginfo_t*, void*) {};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGURG, &action, nullptr);
  start_clock();
}

struct Start {
  void* (*routine)(void*);
  void* argument;
};

void* run_thread(void* stored) {
  const Start start = *static_cast<Start*>(stored);
  std::free(stored);
  start_clock();
  return start.routine(start.argument);
}

}  // namespace

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                              void* argument) noexcept {
  static const auto create = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  auto* start = static_cast<Start*>(std::malloc(sizeof(Start)));
  *start = {routine, argument};
  return create(thread, attributes, run_thread, start);
}

// Marks Google Benchmark's measured iterations for `profrt-report --bench`. Include it, before or after
// <benchmark/benchmark.h> or in its place, in each file that has benchmarks, and link with -lprofrt.
//
// The harness starts and stops its timer in four member functions that live in its library. Each is given an inline
// body here that opens or closes a region and calls the library's, the way the C library wraps its own functions for
// _FORTIFY_SOURCE. Nothing is interposed at link time, and nothing is added to an iteration.
#ifndef PROFRT_GOOGLE_BENCHMARK_H
#define PROFRT_GOOGLE_BENCHMARK_H

#include <benchmark/benchmark.h>
#include <profrt.h>

#include <cstddef>
#include <functional>
#include <string>

namespace profrt {
namespace google_benchmark {

void library_start(benchmark::State*) __asm__("_ZN9benchmark5State16StartKeepRunningEv");
void library_finish(benchmark::State*) __asm__("_ZN9benchmark5State17FinishKeepRunningEv");
void library_pause(benchmark::State*) __asm__("_ZN9benchmark5State11PauseTimingEv");
void library_resume(benchmark::State*) __asm__("_ZN9benchmark5State12ResumeTimingEv");

/// Hides the target from the compiler, which would take it for the inline body of the same name.
inline void call(void (*volatile in_library)(benchmark::State*), benchmark::State* state) { in_library(state); }

struct Measurement {
  std::string region;
  bool running = false;

  void stop() {
    if (running) profrt_region_end();
    running = false;
  }

  void resume() {
    if (!running) profrt_region_begin(region.c_str());
    running = true;
  }

  /// The report puts the benchmark function's name before its arguments, as in `BM_sort/1024`. Iterations are counted
  /// by region, so each benchmark needs its own: a hash of the callers tells them apart.
  template <typename Arguments>
  void prepare(const Arguments& arguments) {
    stop();
    region = "bench:";
    for (const auto argument : arguments) region.append(1, '/').append(std::to_string(argument));
    constexpr int depth = 16;
    void* callers[depth];
    const auto size = static_cast<std::size_t>(profrt_backtrace(callers, depth)) * sizeof(void*);
    const std::string bytes(reinterpret_cast<const char*>(callers), size);
    region.append(1, '#').append(std::to_string(static_cast<unsigned>(std::hash<std::string>()(bytes))));
  }

  void count(std::size_t iterations) {
    resume();
    profrt_iterations(iterations);
    stop();
  }
};

inline Measurement& measurement() {
  static thread_local Measurement of_this_thread;
  return of_this_thread;
}

}  // namespace google_benchmark
}  // namespace profrt

#define PROFRT_WRAPPER extern inline __attribute__((always_inline, gnu_inline))

PROFRT_WRAPPER void benchmark::State::StartKeepRunning() {
  profrt::google_benchmark::measurement().prepare(range_);
  profrt::google_benchmark::call(profrt::google_benchmark::library_start, this);
  profrt::google_benchmark::measurement().resume();
}

PROFRT_WRAPPER void benchmark::State::FinishKeepRunning() {
  profrt::google_benchmark::measurement().stop();
  profrt::google_benchmark::call(profrt::google_benchmark::library_finish, this);
  profrt::google_benchmark::measurement().count(static_cast<std::size_t>(iterations()));
}

PROFRT_WRAPPER void benchmark::State::PauseTiming() {
  profrt::google_benchmark::measurement().stop();
  profrt::google_benchmark::call(profrt::google_benchmark::library_pause, this);
}

PROFRT_WRAPPER void benchmark::State::ResumeTiming() {
  profrt::google_benchmark::call(profrt::google_benchmark::library_resume, this);
  profrt::google_benchmark::measurement().resume();
}

#undef PROFRT_WRAPPER

#endif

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
#include <string>

namespace profrt {
namespace google_benchmark {

void library_start(benchmark::State*) __asm__("_ZN9benchmark5State16StartKeepRunningEv");
void library_finish(benchmark::State*) __asm__("_ZN9benchmark5State17FinishKeepRunningEv");
void library_pause(benchmark::State*) __asm__("_ZN9benchmark5State11PauseTimingEv");
void library_resume(benchmark::State*) __asm__("_ZN9benchmark5State12ResumeTimingEv");

/// Hides the target from the compiler, which would take it for the inline body of the same name.
inline void call(void (*volatile in_library)(benchmark::State*), benchmark::State* state) { in_library(state); }

template <typename Arguments>
std::string joined(const Arguments& arguments) {
  std::string text;
  for (const auto argument : arguments) text.append(1, '/').append(std::to_string(argument));
  return text;
}

/// Numbers the benchmarks as they run, since a State does not say whose it is. Several can share a function, as with
/// BENCHMARK_CAPTURE. The harness runs each with more and more iterations, from 1, so a drop starts another.
struct CurrentBenchmark {
  unsigned number = 0;
  std::size_t iterations = 0;
  std::string identity;

  /// For the first thread, before the barrier at which the harness starts all of them.
  void note_run(std::size_t planned, const std::string& arguments) {
    constexpr int depth = 16;
    void* callers[depth];
    const auto size = static_cast<std::size_t>(profrt_backtrace(callers, depth)) * sizeof(void*);
    const std::string now = arguments + std::string(reinterpret_cast<const char*>(callers), size);
    if (planned == 1 || planned < iterations || now != identity) ++number;
    iterations = planned;
    identity = now;
  }
};

inline CurrentBenchmark& current_benchmark() {
  static CurrentBenchmark of_this_process;
  return of_this_process;
}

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
  /// by region, so each benchmark's has its number.
  template <typename Arguments>
  void start(const Arguments& arguments) {
    stop();
    region = "bench:" + joined(arguments) + '#' + std::to_string(current_benchmark().number);
    resume();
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
  if (thread_index() == 0) {
    profrt::google_benchmark::current_benchmark().note_run(static_cast<std::size_t>(max_iterations),
                                                           profrt::google_benchmark::joined(range_));
  }
  profrt::google_benchmark::call(profrt::google_benchmark::library_start, this);
  profrt::google_benchmark::measurement().start(range_);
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

// Benchmarks that run for a fixed time, under Google Benchmark or a harness of their own. WORK scales the growing ones.
// At exit it prints, on stderr, the CPU time that one iteration of each really took.
#include <profrt.h>

#include <atomic>
#include <cstdio>
#include <ctime>

#ifdef GOOGLE
#include <profrt/google_benchmark.h>
#endif

namespace {

long cpu_ns() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

struct Work {
  const char* name;
  long ns_each;
  std::atomic<long> ns{0};
  std::atomic<long> iterations{0};

  __attribute__((noinline)) void run() {
    const long start = cpu_ns();
    while (cpu_ns() < start + ns_each) {
      for (int i = 0; i < 50000; ++i) __asm__ volatile("");
    }
    ns += cpu_ns() - start;
    ++iterations;
  }

  ~Work() { std::fprintf(stderr, "truth: %s = %ld\n", name, ns / iterations); }
};

constexpr long steady_ns = 500'000;
constexpr long growing_ns = steady_ns * WORK;

}  // namespace

#ifdef GOOGLE
Work steady{"BM_shared #1", steady_ns};
Work growing{"BM_shared #2", growing_ns};
Work paused{"BM_paused", growing_ns};

__attribute__((noinline)) void BM_shared(benchmark::State& state, Work* work) {
  for (auto _ : state) work->run();
}
BENCHMARK_CAPTURE(BM_shared, steady, &steady)->MinTime(0.15);
BENCHMARK_CAPTURE(BM_shared, growing, &growing)->MinTime(0.15);

void BM_paused(benchmark::State& state) {
  while (state.KeepRunning()) {
    paused.run();
    state.PauseTiming();
    state.ResumeTiming();
  }
}
BENCHMARK(BM_paused)->MinTime(0.3)->Threads(2);

BENCHMARK_MAIN();
#else
int main() {
  constexpr long run_ns = 200'000'000;
  Work single{"one at a time", growing_ns};
  while (single.ns < run_ns) {
    const profrt::Region region("bench:one at a time");
    single.run();
  }
  Work batched{"in batches", growing_ns};
  for (unsigned batch = 1; batched.ns < run_ns; batch *= 2) {
    const profrt::Region region("bench:in batches");
    for (unsigned i = 0; i < batch; ++i) batched.run();
    profrt_iterations(batch);
  }
  Work once{"once", run_ns};
  const profrt::Region region("bench:once");
  once.run();
}
#endif

// Setup, teardown and paused time all call `measured` too, under `setup`.
#include <benchmark/benchmark.h>
#include <profrt/google_benchmark.h>

namespace {

__attribute__((noinline)) void measured(long rounds) {
  for (long i = 0; i < rounds; ++i) benchmark::DoNotOptimize(i);
}

__attribute__((noinline)) void setup(long rounds) {
  measured(rounds + 1);
  benchmark::ClobberMemory();
}

__attribute__((noinline)) void routine(long rounds) {
  measured(rounds);
  benchmark::ClobberMemory();
}

void BM_ranged(benchmark::State& state) {
  setup(100'000'000);
  for (auto _ : state) routine(state.range(0));
  setup(50'000'000);
}
BENCHMARK(BM_ranged)->Arg(100'000)->Arg(200'000)->Iterations(2000);

void BM_paused(benchmark::State& state) {
  while (state.KeepRunning()) {
    state.PauseTiming();
    setup(500'000);
    state.ResumeTiming();
    routine(500'000);
  }
}
BENCHMARK(BM_paused)->Iterations(300)->Threads(2);

}  // namespace

BENCHMARK_MAIN();

// Times stack walks. Prints "CASE WALKER TICKS" for each round: the TSC ticks of one walk.
//
// Each walk follows a real descent through the frames that change, and is timed alone, less the cost of timing an
// empty function. The walkers take turns, so that noise falls on all alike.

#include <dlfcn.h>
#include <execinfo.h>
#include <x86intrin.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

#include "bench/sframe_walk.h"
#include "bench/stacks.h"
#include "profrt.h"

namespace {

using Walker = int (*)(void**, int);
constexpr int capacity = 256;
constexpr int rounds = 41;

struct NamedWalker {
  const char* name;
  Walker walk;
  int walks_per_round;
  int missed = 0;  ///< The outermost frames, which are libc's.
};

[[gnu::noinline]] int no_walk(void**, int) {
  asm volatile("");
  return 0;
}

#ifdef HAS_FRAME_POINTERS
void** outermost_frame = nullptr;

/// libc has no frame pointers, so this stops at main, three frames short of the others.
[[gnu::noinline]] int walk_frame_pointers(void** frames, int most) {
  int count = 0;
  for (auto** frame = static_cast<void**>(__builtin_frame_address(0)); count < most && frame < outermost_frame;) {
    frames[count++] = frame[1];
    auto** const caller = static_cast<void**>(frame[0]);
    if (caller <= frame) break;
    frame = caller;
  }
  return count;
}
#endif

struct Case {
  const char* name;
  int depth;
  int changing;  ///< How many of the innermost frames differ from walk to walk; 0 for all that can.
};

std::vector<NamedWalker> walkers;
Case current_case;
Walker current_walker;
void* frames[capacity];
int frame_count;
std::vector<std::uint64_t> walk_ticks;
std::size_t changing_length;
std::vector<std::uint8_t> changing_paths;

std::uint64_t fenced_ticks() {
  _mm_lfence();
  const std::uint64_t ticks = __rdtsc();
  _mm_lfence();
  return ticks;
}

[[gnu::noinline]] void walk_here() {
  const std::uint64_t start = fenced_ticks();
  frame_count = current_walker(frames, capacity);
  walk_ticks.push_back(fenced_ticks() - start);
}

[[gnu::noinline]] double time_walks(Walker walker, int count) {
  current_walker = walker;
  const std::size_t path_count = changing_paths.size() / changing_length;
  walk_ticks.clear();
  for (int i = 0; i < count; ++i) {
    const std::uint8_t* path = &changing_paths[i % path_count * changing_length];
    bench::descend(path, path + changing_length, walk_here);
  }
  // The mean of all but the slowest twentieth, which holds the interrupts. Some TSCs are too coarse for a median.
  std::ranges::sort(walk_ticks);
  walk_ticks.resize(count - count / 20);
  return std::accumulate(walk_ticks.begin(), walk_ticks.end(), 0.0) / static_cast<double>(walk_ticks.size());
}

[[gnu::noinline]] void measure() {
  std::vector<void*> expected;
  for (int round = -1; round < rounds; ++round) {
    for (const NamedWalker& walker : walkers) {
      const int count = round < 0 ? 1 : walker.walks_per_round;
      double ticks[2] = {};
      // One call site for all, so that their stacks can be compared.
#pragma GCC unroll 0
      for (int walks = 0; walks < 2; ++walks) ticks[walks] = time_walks(walks != 0 ? walker.walk : no_walk, count);
      if (round >= 0) std::printf("%s %s %.1f\n", current_case.name, walker.name, ticks[1] - ticks[0]);
      if (round >= 0) continue;
      if (expected.empty()) expected.assign(frames, frames + frame_count);
      if (frame_count + walker.missed != current_case.depth ||
          !std::equal(frames, frames + frame_count, expected.begin())) {
        std::fprintf(stderr, "%s found %d frames in %s, or other frames than the rest\n", walker.name, frame_count,
                     current_case.name);
        std::exit(1);
      }
    }
  }
}

}  // namespace

int main() {
  // Linked in, it would replace backtrace, which here stands for libgcc.
  void* libunwind = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
  if (libunwind == nullptr) {
    std::fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  walkers = {{"profrt", profrt_backtrace, 4000},
             {"unw_backtrace", reinterpret_cast<Walker>(dlsym(libunwind, "unw_backtrace")), 4000},
             {"libgcc", backtrace, 100}};
#ifdef HAS_FRAME_POINTERS
  outermost_frame = static_cast<void**>(__builtin_frame_address(0));
  walkers.push_back({"frame_pointers", walk_frame_pointers, 4000, 3});
#endif
#ifdef HAS_SFRAME
  walkers.push_back({"libsframe", bench::walk_sframe, 400, 2});
#endif

  // walk_here, time_walks, measure, main, and libc's three.
  constexpr int fixed_frames = 7;
  std::mt19937 random(1);
  for (const Case& next : {Case{"26", 26, 3}, Case{"128", 128, 3}, Case{"unrelated", 60, 0}}) {
    current_case = next;
    changing_length = next.changing != 0 ? next.changing : next.depth - fixed_frames;
    changing_paths.resize(changing_length * 64);
    std::vector<std::uint8_t> outer(next.depth - fixed_frames - changing_length);
    std::ranges::generate(changing_paths, std::ref(random));
    std::ranges::generate(outer, std::ref(random));
    bench::descend(outer.data(), outer.data() + outer.size(), measure);
  }
}

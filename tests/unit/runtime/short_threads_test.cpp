#include "runtime/engines/cpu/short_threads.h"

#include <doctest/doctest.h>

namespace profrt::cpu {
namespace {

constexpr std::uint64_t life = 200'000;
constexpr std::uint64_t tick = 4'000'000;

TEST_CASE("one long life ends a run of short ones") {
  ShortThreads threads;
  for (int i = 0; i < 4; ++i) threads.note_end(life, false);
  CHECK(threads.keep_ending_young());
  threads.note_end(10 * tick, true);
  CHECK_FALSE(threads.keep_ending_young());
}

TEST_CASE("the perf clock stands in only while threads miss the tick, and only where it could expire") {
  ShortThreads threads;
  for (int i = 0; i < 300; ++i) threads.note_end(life, false);
  CHECK_FALSE(threads.want_stand_in(life / 2, tick));
  for (int i = 0; i < 60; ++i) threads.note_end(life, false);
  CHECK(threads.want_stand_in(life / 2, tick));
  CHECK_FALSE(threads.want_stand_in(2 * life, tick));
  threads.note_end(life, true);
  CHECK_FALSE(threads.want_stand_in(life / 2, tick));
}

}  // namespace
}  // namespace profrt::cpu

#include "runtime/engines/cpu/walk_budget.h"

#include <doctest/doctest.h>

#include <array>
#include <random>

namespace profrt::cpu {
namespace {

constexpr std::uint64_t ms = 1'000'000;
constexpr std::uintptr_t shallow = 1 << 30;
constexpr std::uintptr_t deep = shallow - (8 << 20);

/// A thread that is signalled after each millisecond of its own work.
class Thread {
 public:
  /// How many of the signals could walk.
  int run(int signals, std::uintptr_t sp, std::uint64_t walk_ns) {
    int walks = 0;
    for (; signals > 0; --signals) {
      now_ns_ += ms;
      if (!budget_.allows_walk(now_ns_, sp)) continue;
      now_ns_ += walk_ns;
      budget_.spend(now_ns_, sp, walk_ns);
      ++walks;
    }
    return walks;
  }

 private:
  WalkBudget budget_;
  std::uint64_t now_ns_ = 0;
};

TEST_CASE("cheap walks are never refused") { CHECK(Thread().run(1000, shallow, 10'000) == 1000); }

TEST_CASE("dear walks go on, in under a fiftieth of the time") {
  const int walks = Thread().run(100'000, deep, 2 * ms);
  CHECK(walks > 100);
  CHECK(walks < 1000);
}

TEST_CASE("one dear walk hardly thins out those after it") {
  Thread thread;
  CHECK(thread.run(1, shallow, 2 * ms) == 1);
  CHECK(thread.run(100, shallow, 10'000) > 90);
}

TEST_CASE("a thread that has moved to another depth is not long taken for being where it was") {
  for (const std::uintptr_t elsewhere : {shallow, deep - (4 << 20)}) {
    Thread thread;
    CHECK(thread.run(30, deep, 10 * ms) == 2);
    CHECK(thread.run(100, elsewhere, 10'000) > 80);
  }
}

TEST_CASE("dear walks on the way down a recursion do not stand in for the work at its bottom") {
  Thread thread;
  for (const std::uintptr_t above : {2 << 20, 1 << 20, 32 << 10}) CHECK(thread.run(1, deep + above, ms / 2) == 1);
  CHECK(thread.run(20, deep, 10'000) > 15);
}

TEST_CASE("a thread whose depth keeps changing still gets most of its time") {
  Thread thread;
  int walks = 0;
  for (int signal = 0; signal < 1000; ++signal) walks += thread.run(1, deep - (signal << 19), 10 * ms);
  CHECK(walks * 10 < 600);
}

TEST_CASE("a deep stack that keeps moving costs little, and each place gets its true share") {
  std::mt19937_64 random(1);
  WalkBudget budget;
  // A cycle of ten signals: shallow, on the way down, at the bottom, and on the way up.
  constexpr std::array<std::uintptr_t, 10> megabytes{0, 0, 0, 2, 5, 8, 8, 8, 6, 3};
  std::array<std::uint64_t, 9> weights{};
  std::uint64_t now_ns = 0;
  std::uint64_t spent_ns = 0;
  constexpr int cycles = 20'000;
  for (int signal = 0, last = 0; signal < 10 * cycles; ++signal) {
    now_ns += ms + random() % 1000;
    const std::uintptr_t depth = megabytes.at(signal % 10);
    const std::uintptr_t sp = shallow - (depth << 20);
    if (!budget.allows_walk(now_ns, sp)) {
      weights.at(last) += ms;
    } else if (const std::uint64_t stands_for = budget.draw(now_ns, sp, depth << 20, ms); stands_for != 0) {
      const std::uint64_t cost_ns = depth * 50'000;
      budget.spend(now_ns, sp, cost_ns);
      spent_ns += cost_ns;
      weights.at(last = static_cast<int>(depth)) += stands_for * ms;
    }
  }
  for (const std::uintptr_t depth : megabytes) {
    CAPTURE(depth);
    const auto truth = static_cast<double>(std::ranges::count(megabytes, depth));
    CHECK(static_cast<double>(weights.at(depth)) / (cycles * ms) == doctest::Approx(truth).epsilon(0.05));
  }
  // Walking all would take 24%. The last of those at the bottom is always made.
  CHECK(spent_ns < now_ns / 8);
}

TEST_CASE("a stack that keeps moving is not walked just because it is met twice at one depth") {
  std::mt19937_64 random(1);
  WalkBudget budget;
  int walks = 0;
  for (int signal = 0; signal < 1000; ++signal) {
    const std::uint64_t now_ns = signal * ms + random() % 1000;
    const std::uintptr_t sp = deep - (std::uintptr_t{1} << 20) * (signal / 2 % 7);
    if (budget.draw(now_ns, sp, shallow - sp, ms) == 0) continue;
    budget.spend(now_ns, sp, ms / 3);
    ++walks;
  }
  CHECK(walks < 120);
}

TEST_CASE("short dear phases keep their time, beside cheaper ones and in threads that end") {
  std::mt19937_64 random(1);
  std::array<std::uint64_t, 2> signals{};
  constexpr int threads = 400;
  for (int thread = 0; thread < threads; ++thread) {
    WalkBudget budget;
    for (int signal = 0; signal < 80; ++signal) {
      const int phase = signal / 40;
      const std::uint64_t now_ns = (thread * 100 + signal) * ms + random() % 1000;
      const std::uintptr_t sp = deep - (std::uintptr_t{1} << 20) * (signal % 7);
      const std::uint64_t stands_for = budget.draw(now_ns, sp, shallow - sp, ms);
      if (stands_for != 0) budget.spend(now_ns, sp, phase == 0 ? ms / 3 : ms / 30);
      signals.at(phase) += stands_for;
    }
  }
  for (const std::uint64_t sum : signals)
    CHECK(static_cast<double>(sum) == doctest::Approx(40 * threads).epsilon(0.04));
}

}  // namespace
}  // namespace profrt::cpu

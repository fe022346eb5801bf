// Simulates threads whose true times are known, and the samples that the two clocks would take of them.

#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <utility>

#include "format/layout.h"
#include "report/read/recording/aliasing/cycle.h"
#include "report/read/recording/aliasing/kernel_time.h"

namespace profrt::reading::aliasing {
namespace {

using format::SampleFlag;
using Random = std::mt19937_64;

constexpr std::uint64_t ms = 1'000'000;
constexpr std::uint64_t tick_ns = 4 * ms;

enum Stack : std::uint32_t {
  in_main,
  first,
  first_read,
  first_getpid,
  second,
  second_read,
  third,
  third_read,
  unsampled,
  stack_count
};

double uniform(Random& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

/// What a thread does at some moment.
struct Work {
  Stack user;  ///< Where its user code runs.
  Stack call;  ///< Where its kernel time is spent.
  double in_kernel = 0.98;
  double at_return = 0.01;  ///< The part of its time in which `call` has just returned.
  double at_cheap_return = 0;
  std::uint32_t region = none;
  bool is_asleep = false;
};

constexpr Work reads_in_first{first, first_read};
constexpr Work reads_in_second{second, second_read};
constexpr Work reads_in_third{third, third_read};
constexpr Work computes_in_second{second, second, 0, 0};
constexpr Work sleeps{.user = in_main, .call = in_main, .is_asleep = true};

struct Part {
  Work work;
  double share;
};

using Program = std::function<Work(std::uint64_t time_ns)>;

/// It starts at a random phase, and one look in 25 finds it late.
Program loop(Random& random, std::uint64_t period_ns, std::vector<Part> parts) {
  return [&random, period_ns, parts = std::move(parts), offset_ns = random() % period_ns](std::uint64_t time_ns) {
    const std::uint64_t late_ns = random() % 25 == 0 ? random() % period_ns : 0;
    double phase = static_cast<double>((time_ns + offset_ns + late_ns) % period_ns) / static_cast<double>(period_ns);
    for (const auto& [work, share] : parts) {
      if (phase < share) return work;
      phase -= share;
    }
    return parts.back().work;
  };
}

/// It goes from one part to the next after a random time.
Program wander(Random& random, double mean_ns, double spread, std::vector<Part> parts) {
  return [=, &random, end_ns = 0.0, next = std::size_t{0}](std::uint64_t time_ns) mutable {
    while (end_ns <= static_cast<double>(time_ns))
      end_ns += parts[++next % parts.size()].share * mean_ns * (1 - spread - spread * std::log(1 - uniform(random)));
    return parts[next % parts.size()].work;
  };
}

Sample sample_of(Stack stack, std::uint32_t region, std::uint64_t time_ns, std::uint64_t weight) {
  return {.stack = stack, .region = region, .time_ns = time_ns, .weight = weight};
}

class Run {
 public:
  Run(Random& random, const Program& program, std::uint64_t length_ns = 2000 * ms) {
    KernelTime kernel_time(
        tick_ns, stacks_,
        [&](std::uint32_t caller, const std::set<std::uint32_t>&) {
          stacks_.push_back({caller, stack_count});
          return static_cast<std::uint32_t>(stacks_.size() - 1);
        },
        // Regions 2 and 3 are inside region 1.
        [](const std::set<Context>& all) {
          return all.size() == 1 ? *all.begin() : Context{all.empty() || all.contains(Context()) ? none : 1};
        },
        [&](const Sample& sample) { reported_.push_back(sample); });
    const auto add = [&](const Sample& sample, std::uint64_t flags) {
      recorded_.push_back(sample);
      kernel_time.add(sample, flags);
      if ((flags & SampleFlag::off_tick) == 0) return;
      const Evidence evidence =
          (flags & SampleFlag::after_system_call) != 0 ? Evidence::system_call : Evidence::user_code;
      off_tick_.push_back({sample.time_ns, sample.weight, sample.stack, sample.region, none, evidence});
    };

    const std::uint64_t period_ns = 118'983;
    std::uint64_t owed_ns = 0;
    for (std::uint64_t time_ns = 0; time_ns < length_ns; time_ns += period_ns) {
      if (time_ns % tick_ns < period_ns) {
        const Work work = program(time_ns - time_ns % tick_ns);
        if (!work.is_asleep && uniform(random) < work.in_kernel) {
          add(sample_of(work.call, work.region, time_ns, std::exchange(owed_ns, 0)),
              SampleFlag::kernel | (work.call != work.user ? SampleFlag::after_system_call : 0));
        } else if (owed_ns > 8 * tick_ns) {
          add(sample_of(unsampled, none, time_ns, std::exchange(owed_ns, 0)),
              SampleFlag::kernel | SampleFlag::unsampled);
        }
      }
      const Work work = program(time_ns);
      if (work.is_asleep) continue;
      const double dice = uniform(random) - work.in_kernel;
      const Stack stack = dice < work.at_return                          ? work.call
                          : dice < work.at_return + work.at_cheap_return ? first_getpid
                                                                         : work.user;
      truth_.push_back(sample_of(stack, work.region, time_ns, period_ns));
      if (dice < 0) {
        owed_ns += period_ns;
      } else {
        add(truth_.back(), SampleFlag::off_tick | (stack != work.user ? SampleFlag::after_system_call : 0));
      }
    }
    kernel_time.flush();
    moved = percent(kernel_time.moved_ns());
    unplaced = percent(weight(reported_, [](const Sample& sample) { return sample.stack >= stack_count; }));
    REQUIRE(weight(reported_) == weight(recorded_));
  }

  [[nodiscard]] double reported(Stack stack) const { return percent_under(reported_, stack); }
  [[nodiscard]] double recorded(Stack stack) const { return percent_under(recorded_, stack); }
  [[nodiscard]] double truth(Stack stack) const { return percent_under(truth_, stack); }
  [[nodiscard]] double error(Stack stack) const { return std::abs(reported(stack) - truth(stack)); }
  [[nodiscard]] double in_region(std::uint32_t region) const {
    return percent(weight(reported_, [&](const Sample& sample) { return sample.region == region; }));
  }
  [[nodiscard]] bool has_cycle() const {
    return find_cycle(off_tick_, StackGroups(off_tick_, stacks_), tick_ns).has_value();
  }

  double moved = 0;
  double unplaced = 0;

 private:
  static std::uint64_t weight(const std::vector<Sample>& samples,
                              const std::function<bool(const Sample&)>& counts = {}) {
    std::uint64_t sum = 0;
    for (const Sample& sample : samples) sum += !counts || counts(sample) ? sample.weight : 0;
    return sum;
  }
  [[nodiscard]] double percent(std::uint64_t ns) const {
    return 100.0 * static_cast<double>(ns) / static_cast<double>(weight(truth_));
  }
  [[nodiscard]] double percent_under(const std::vector<Sample>& samples, Stack outer) const {
    return percent(weight(samples, [&](const Sample& sample) {
      std::uint32_t stack = sample.stack;
      while (stack != none && stack != outer) stack = stacks_[stack].parent;
      return stack == outer;
    }));
  }

  std::vector<model::Stack> stacks_{{none, 0},   {in_main, 1}, {first, 2}, {first, 3}, {in_main, 4},
                                    {second, 5}, {in_main, 6}, {third, 7}, {none, 8}};
  std::vector<Sample> truth_;
  std::vector<Sample> recorded_;
  std::vector<Sample> reported_;
  std::vector<Observation> off_tick_;
};

/// In points. The shares come from some 170 system calls.
constexpr double margin = 10;

template <typename Body>
void for_seeds(std::uint64_t count, Body body) {
  for (std::uint64_t seed = 1; seed <= count; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    body(random);
  }
}

TEST_CASE("kernel time in a loop that is in step with the tick is shared out by phase") {
  for (const std::uint64_t period_us : {500, 1000, 2000, 4000, 6000, 8000, 10'000, 12'000}) {
    for (const double share : {0.5, 0.3}) {
      CAPTURE(period_us);
      CAPTURE(share);
      for_seeds(4, [&](Random& random) {
        const Run run(random, loop(random, period_us * 1000, {{reads_in_first, share}, {reads_in_second, 1 - share}}));
        if (4000 % period_us == 0) REQUIRE(std::abs(run.recorded(first) - run.truth(first)) > 2 * margin);
        CHECK(run.error(first_read) < margin);
        CHECK(run.error(second_read) < margin);
      });
    }
  }
}

TEST_CASE("many cheap calls get no more time than a few dear ones") {
  for_seeds(10, [](Random& random) {
    const Run run(random, loop(random, 2 * ms, {{{first, first_read, 0.7, 0.15}, 0.5}, {reads_in_second, 0.5}}));
    CHECK(run.error(first) < margin);
    CHECK(run.error(second) < margin);
  });
}

TEST_CASE("a part of the loop in user code or asleep gets none of the kernel's time") {
  for (const Work& rest : {computes_in_second, sleeps}) {
    CAPTURE(rest.is_asleep);
    for_seeds(10, [&](Random& random) {
      const Run alone(random, loop(random, 2 * ms, {{reads_in_first, 0.5}, {rest, 0.5}}));
      CHECK(alone.error(first_read) < margin);
      const Run two(random, loop(random, 4 * ms, {{reads_in_first, 0.2}, {reads_in_third, 0.4}, {rest, 0.4}}));
      CHECK(two.error(first) < margin);
      CHECK(two.error(second) < margin);
      CHECK(two.error(third) < margin);
    });
  }
}

TEST_CASE("page faults in a loop stay with the code that makes them") {
  for_seeds(10, [](Random& random) {
    const Run run(random, loop(random, 2 * ms, {{{first, first, 0.8, 0}, 0.5}, {reads_in_second, 0.5}}));
    CHECK(run.error(first) < margin);
    CHECK(run.error(second) < margin);
  });
}

TEST_CASE("a function that runs twice in a turn does not hide the others") {
  for_seeds(10, [](Random& random) {
    const std::vector<Part> parts{
        {reads_in_first, 0.25}, {reads_in_second, 0.25}, {reads_in_first, 0.25}, {reads_in_third, 0.25}};
    const Run run(random, loop(random, 4 * ms, parts), 4000 * ms);
    for (const Stack stack : {first, second, third}) CHECK(run.error(stack) < margin);
  });
}

TEST_CASE("regions that share a stack get their own phases") {
  for_seeds(5, [](Random& random) {
    const Work in_one{.user = first, .call = first_read, .region = 1};
    CHECK(std::abs(Run(random, loop(random, 2 * ms, {{in_one, 0.5}, {reads_in_first, 0.5}})).in_region(1) - 50) <
          margin);
  });
}

TEST_CASE("calls that are mixed at one phase leave their time with the common caller") {
  for_seeds(10, [](Random& random) {
    const Work mixed{first, first_read, 0.96, 0.01, 0.01};
    const Run run(random, loop(random, 2 * ms, {{mixed, 0.5}, {reads_in_second, 0.5}}));
    CHECK(run.error(first) < margin);
    CHECK(run.unplaced > 20);
    CHECK(run.reported(first_getpid) < 1.5 * margin);
  });
}

TEST_CASE("a call that is too long to be seen returning does not give its time to another") {
  for_seeds(10, [](Random& random) {
    const Work long_call{third, third_read, 1, 0};
    const Run run(random, loop(random, 2 * ms, {{reads_in_first, 0.25}, {reads_in_second, 0.25}, {long_call, 0.5}}),
                  4000 * ms);
    for (const Stack stack : {first, second, third}) CHECK(run.reported(stack) < run.truth(stack) + margin);
    CHECK(run.reported(in_main) > 95);
  });
}

TEST_CASE("a loop so brief that all its calls have few returns does not lose one function to the other") {
  for_seeds(20, [](Random& random) {
    const Run run(random, loop(random, 2 * ms, {{reads_in_first, 0.5}, {reads_in_second, 0.5}}), 350 * ms);
    if (run.moved == 0) return;
    for (const Stack stack : {first, second}) CHECK(run.reported(stack) < run.truth(stack) + 2 * margin);
  });
}

constexpr Work long_call_in_second{second, second_read, 0.9992, 0.0004};

TEST_CASE("where ticks see several points of a loop with long calls, the result is as good as theirs") {
  for (const std::uint64_t period_ms : {3, 5, 7}) {
    CAPTURE(period_ms);
    for_seeds(10, [&](Random& random) {
      const Run run(random, loop(random, period_ms * ms,
                                 {{reads_in_first, 0.33}, {long_call_in_second, 0.34}, {reads_in_third, 0.33}}));
      for (const Stack stack : {first, second, third}) {
        CAPTURE(stack);
        CHECK(run.error(stack) <= std::max(margin, std::abs(run.recorded(stack) - run.truth(stack)) + 1));
      }
    });
  }
}

TEST_CASE("a part of the loop that long calls leave empty is theirs or the caller's") {
  for_seeds(20, [](Random& random) {
    const Run run(random, loop(random, 2 * ms, {{reads_in_first, 0.5}, {long_call_in_second, 0.5}}), 3000 * ms);
    REQUIRE(std::abs(run.recorded(first_read) - run.truth(first_read)) > 2 * margin);
    CHECK(run.error(first_read) < margin);
    CHECK(std::abs(run.reported(second) + run.unplaced - run.truth(second)) < margin);
    if (run.recorded(second) > 50) CHECK(run.error(second) < margin);
  });
}

TEST_CASE("time that stays with a common caller keeps the region that holds all of its samples") {
  Random random(1);
  const auto program = [](std::uint64_t ns) {
    const std::uint64_t part = (ns + ms / 4) / (ms / 2) % 4;
    if (part >= 2) return Work{second, second_read, 1, 0, 0, 3};
    return part == 0 ? Work{first, first_read, 0.98, 0.01, 0, 2} : Work{third, third_read, 0.98, 0.01, 0, 3};
  };
  const Run run(random, program);
  CHECK(std::abs(run.unplaced - 50) < margin);
  CHECK(run.in_region(1) == doctest::Approx(run.unplaced));
}

TEST_CASE("work before and after such a loop keeps its stacks") {
  for_seeds(10, [](Random& random) {
    const Program middle = loop(random, 2 * ms, {{reads_in_first, 0.5}, {reads_in_second, 0.5}});
    const auto program = [&](std::uint64_t ns) {
      return ns < 1000 * ms || ns > 3000 * ms ? reads_in_third : middle(ns);
    };
    const Run run(random, program, 4000 * ms);
    CHECK(run.error(third_read) < 2);
    CHECK(run.error(first) < margin);
  });
}

TEST_CASE("a long run is corrected to its end") {
  Random random(1);
  const Run run(random, loop(random, 2 * ms, {{reads_in_first, 0.5}, {reads_in_second, 0.5}}), 60'000 * ms);
  CHECK(run.moved > 97);
  CHECK(run.error(first) < margin / 2);
}

TEST_CASE("ticks that are right about a loop stand") {
  Random random(1);
  const Run run(random,
                [](std::uint64_t ns) { return (ns + ms / 2) / ms % 2 == 0 ? reads_in_first : computes_in_second; });
  REQUIRE(run.has_cycle());
  CHECK(run.moved == 0);
}

TEST_CASE("a thread that is not in step with the tick keeps every stack") {
  // By their numbers, the cheap calls would get most of the time.
  const std::vector<Part> parts{
      {{first, first_read, 0.85, 0.01, 0.1}, 0.5}, {computes_in_second, 0.1}, {reads_in_third, 0.3}, {sleeps, 0.1}};
  for (const double mean_ms : {0.3, 2.0, 4.0, 30.0, 700.0}) {
    CAPTURE(mean_ms);
    for_seeds(20, [&](Random& random) {
      const Run run(random, wander(random, mean_ms * ms, 0.5, parts));
      CHECK_FALSE(run.has_cycle());
      CHECK(run.moved == 0);
      CHECK(run.reported(first_read) == doctest::Approx(run.recorded(first_read)).epsilon(0.05));
    });
  }
}

TEST_CASE("a steady loop with another period is left alone") {
  for (const std::uint64_t period_us : {730, 2020, 3900, 7130}) {
    CAPTURE(period_us);
    for_seeds(5, [&](Random& random) {
      CHECK(Run(random, loop(random, period_us * 1000, {{reads_in_first, 0.5}, {reads_in_second, 0.5}})).moved == 0);
    });
  }
}

}  // namespace
}  // namespace profrt::reading::aliasing

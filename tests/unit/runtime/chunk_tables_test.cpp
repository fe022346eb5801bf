#include <doctest/doctest.h>

#include <algorithm>
#include <memory>
#include <random>

#include "format/hash.h"
#include "runtime/recording/id_cache.h"
#include "runtime/recording/iteration_counts.h"
#include "runtime/recording/thinning.h"
#include "tests/unit/runtime/in_parallel.h"

namespace profrt::recording {
namespace {

std::uint64_t hash_of(std::uint64_t number) { return format::hash_bytes(&number, sizeof number, 0) | 1; }

TEST_CASE("the id cache may forget, but never answers with another thing's id") {
  const auto cache = std::make_unique<IdCache>();
  std::atomic<int> wrong = 0;
  tests::in_parallel(4, [&](unsigned number) {
    std::minstd_rand random(number + 1);
    for (int step = 0; step < 60'000; ++step) {
      const auto id = static_cast<std::uint32_t>(1 + random() % 100'000);
      const std::uint32_t found = cache->find(hash_of(id));
      wrong += found == 0 || found == id ? 0 : 1;
      if (found == 0) cache->add(hash_of(id), id);
    }
  });
  CHECK(wrong == 0);
}

TEST_CASE("the id cache keeps a few thousand things whole") {
  const auto cache = std::make_unique<IdCache>();
  for (std::uint32_t id = 1; id <= 4000; ++id) cache->add(hash_of(id), id);
  int missing = 0;
  for (std::uint32_t id = 1; id <= 4000; ++id) missing += cache->find(hash_of(id)) == id ? 0 : 1;
  CHECK(missing == 0);
}

TEST_CASE("iterations from many threads are written seldom, and at most 0.4% short") {
  const auto counts = std::make_unique<IterationCounts>();
  std::array<std::uint64_t, 4> largest{};
  std::atomic<int> writes = 0;
  tests::in_parallel(4, [&](unsigned number) {
    for (int step = 0; step < 50'000; ++step) {
      const std::uint64_t count = counts->add(hash_of(7), IterationCounts::Kind::entries, 1).value();
      largest[number] = std::max(largest[number], count);
      writes += count != 0 ? 1 : 0;
    }
  });
  CHECK(std::ranges::max(largest) <= 200'000);
  CHECK(std::ranges::max(largest) >= 199'200);
  CHECK(writes < 3000);
}

TEST_CASE("thinning keeps each thread's share, and loses less than one step in all") {
  Thinner thinner;
  constexpr std::uint64_t step = 40'382;
  std::array<std::uint64_t, 4> given{};
  std::array<std::uint64_t, 4> kept{};
  tests::in_parallel(4, [&](unsigned number) {
    std::minstd_rand random(number + 1);
    for (int sample = 0; sample < 100'000; ++sample) {
      const std::uint64_t weight = (number + 1) * (500 + random() % 1000);
      given[number] += weight;
      kept[number] += thinner.admit(weight, step);
    }
  });
  std::uint64_t lost = 0;
  for (std::size_t number = 0; number < given.size(); ++number) {
    CHECK(kept[number] == doctest::Approx(given[number]).epsilon(0.12));
    lost += given[number] - kept[number];
  }
  CHECK(lost < step);
}

TEST_CASE("a run that is 100,000 times too long for its file still fits, with samples for its last half") {
  for (const std::uint64_t limit : {std::uint64_t{1} << 20, std::uint64_t{512} << 20, std::uint64_t{1} << 40}) {
    const std::uint64_t piece = limit / 4096;
    std::uint64_t used = 0;
    std::uint64_t used_at_half_time = 0;
    for (double length = 0; length < 100'000; used += piece) {
      CHECK((thinning_factor(used, limit) == 1) == (used <= limit / 2));
      length += static_cast<double>(thinning_factor(used, limit)) / 4096;
      if (length < 50'000) used_at_half_time = used;
    }
    CHECK(used < limit);
    CHECK(used - used_at_half_time > limit / 200);
  }
}

}  // namespace
}  // namespace profrt::recording

#include "report/analysis/growth.h"

#include <doctest/doctest.h>

#include <random>
#include <vector>

using profrt::analysis::Growth;
using profrt::analysis::growth_of_pairs;

namespace {

/// How many of 400 trials show growth of over 10%, on a machine that drifts, jitters, and now and then stalls.
int regressions_found(double true_ratio) {
  std::mt19937 random(1);
  // The standard fixes the engine's numbers, but not a distribution's.
  const auto unit = [&] { return static_cast<double>(random()) / 0x1p32; };
  int found = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::vector<double> before;
    std::vector<double> after;
    for (int turn = 0; turn < 15; ++turn) {
      const double drift = 1 + 0.5 * unit();
      const auto run = [&] { return drift * (1 + 0.1 * unit()) * (unit() < 0.1 ? 1.6 : 1); };
      before.push_back(run());
      after.push_back(run() * true_ratio);
    }
    found += growth_of_pairs(before, after).least > 1.1 ? 1 : 0;
  }
  return found;
}

}  // namespace

TEST_CASE("the bounds on growth are Wilcoxon's") {
  // With five pairs, a sum of ranks up to 2 has a chance of 3 in 32, so the bound is the third of the 15 averages.
  const Growth growth = growth_of_pairs(std::vector<double>(5, 1e9), std::vector<double>{1e9, 4e9, 16e9, 64e9, 256e9});
  CHECK(growth.least == doctest::Approx(4));
  CHECK(growth.likeliest == doctest::Approx(16));
  CHECK(growth.most == doctest::Approx(64));
}

TEST_CASE("a noisy machine makes no regression and hides few") {
  CHECK(regressions_found(1) <= 4);
  CHECK(regressions_found(1.1) <= 52);
  CHECK(regressions_found(1.25) >= 340);
}

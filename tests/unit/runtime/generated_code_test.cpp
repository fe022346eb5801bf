#include "runtime/stack/generated_code.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <string>

#include "tests/unit/runtime/in_parallel.h"

namespace profrt::stack {
namespace {

struct Names {
  base::Rcu readers;
  GeneratedCode code;
  context::Pool pool;

  /// Each name spells out its range.
  bool add(os::AddressRange range) { return code.add(pool, readers, range, spell(range)); }
  static std::string spell(os::AddressRange range) {
    return std::to_string(range.low) + "-" + std::to_string(range.high);
  }
};

os::AddressRange random_range(std::minstd_rand& random) {
  const std::uintptr_t low = 1000 + random() % 3000;
  return {low, low + 1 + random() % (random() % 20 == 0 ? 300 : 10)};
}

TEST_CASE("a name replaces every range that it overlaps, and their memory is used again") {
  const auto names = std::make_unique<Names>();
  std::minstd_rand random(1);
  std::vector<os::AddressRange> model;
  int wrong = 0;
  for (int step = 0; step < 30'000; ++step) {
    const os::AddressRange range = random_range(random);
    std::erase_if(model, [&](os::AddressRange old) { return old.low < range.high && range.low < old.high; });
    model.push_back(range);
    REQUIRE(names->add(range));

    const std::uintptr_t address = 990 + random() % 3400;
    const auto expected = std::ranges::find_if(model, [&](os::AddressRange each) { return each.contains(address); });
    const auto found = names->code.find(address);
    wrong += (found ? found->text : "") == (expected != model.end() ? Names::spell(*expected) : "") ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(names->pool.bytes_cut() < 128 << 10);
}

TEST_CASE("readers always find a range that stays, and never a torn one, while others come and go") {
  const auto names = std::make_unique<Names>();
  REQUIRE(names->add({5000, 5010}));
  std::atomic<int> wrong = 0;
  tests::in_parallel(4, [&](unsigned number) {
    std::minstd_rand random(number + 1);
    for (int step = 0; step < 20'000; ++step) {
      if (number < 2) {
        wrong += names->add(random_range(random)) ? 0 : 1;
        continue;
      }
      const base::Rcu::ReadLock lock(names->readers);
      const auto found = names->code.find(random_range(random).low);
      wrong += names->code.find(5005) && (!found || found->text == Names::spell(found->code)) ? 0 : 1;
    }
  });
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace profrt::stack

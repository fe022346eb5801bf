#include <doctest/doctest.h>

#include <map>
#include <random>

#include "report/model/identities.h"

namespace profrt::model {
namespace {

TEST_CASE("a tree gets each stack once, also when another interner began it") {
  for (const unsigned frames : {1, 3, 1000}) {
    CAPTURE(frames);
    std::mt19937 random(frames);
    std::vector<Stack> tree;
    std::map<std::pair<Id, Id>, Id> expected;
    StackInterner interner;
    for (int round = 0; round < 20'000; ++round) {
      if (round % 3000 == 0) interner = {};
      const Id parent = tree.empty() || random() % 50 == 0 ? none : static_cast<Id>(random() % tree.size());
      const auto frame = static_cast<Id>(random() % frames);
      const Id id = interner.intern(tree, {parent, frame});
      REQUIRE(id == expected.try_emplace({parent, frame}, expected.size()).first->second);
      REQUIRE(tree.size() == expected.size());
      REQUIRE(tree[id] == Stack{parent, frame});
    }
  }
}

}  // namespace
}  // namespace profrt::model

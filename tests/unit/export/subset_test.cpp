#include "report/write/subset.h"

#include <doctest/doctest.h>

#include <random>
#include <set>

namespace profrt::writing {
namespace {

using model::Id;
using model::none;

TEST_CASE("a subset holds the wanted stacks and their ancestors, parents first, and nothing else") {
  std::mt19937 random(1);
  model::Profile profile;
  for (Id id = 0; id < 500; ++id) {
    profile.functions.emplace_back();
    profile.frames.push_back({.function = id});
    profile.stacks.push_back({id < 3 ? none : static_cast<Id>(random() % id), id});
  }
  std::vector<Id> wanted(40);
  std::set<Id> expected;
  for (Id& leaf : wanted) {
    leaf = random() % profile.stacks.size();
    for (Id stack = leaf; stack != none; stack = profile.stacks[stack].parent) expected.insert(stack);
  }

  const Subset subset(profile, wanted);
  CHECK(std::set(subset.functions.old_ids().begin(), subset.functions.old_ids().end()) == expected);
  CHECK(subset.stacks.size() == expected.size());
  for (const Id stack : expected) {
    const Id parent = profile.stacks[stack].parent;
    if (parent != none) CHECK(subset.stacks.at(parent) < subset.stacks.at(stack));
  }
}

TEST_CASE("tracks are the threads with weight, the heaviest first, and then the base") {
  model::Profile profile;
  profile.threads.resize(3);
  profile.samples = {{.thread = 0, .weight = 5}, {.thread = 1, .weight = 0}, {.thread = 2, .weight = 7}};
  profile.base.emplace().samples = {{.thread = 99, .weight = 100}};

  const std::vector<Track> tracks = tracks_of(profile);
  REQUIRE(tracks.size() == 3);
  CHECK(tracks[0].thread == &profile.threads[2]);
  CHECK(tracks[1].thread == &profile.threads[0]);
  CHECK(tracks[2].thread == nullptr);
  CHECK(tracks[2].weight == 100);
}

}  // namespace
}  // namespace profrt::writing

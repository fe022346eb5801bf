#include "report/analysis/subtrees.h"

#include <doctest/doctest.h>

#include <random>
#include <set>
#include <tuple>

#include "report/analysis/call_tree.h"

namespace profrt::analysis {
namespace {

constexpr Id function_count = 6;

/// Chains and forks in no order, with several roots, recursion, and stacks that have many samples or none.
model::Profile random_profile(std::mt19937& random) {
  model::Profile profile;
  for (Id id = 0; id < function_count; ++id) {
    profile.functions.emplace_back().name = std::to_string(id);
    profile.frames.push_back({.function = id});
  }
  for (Id id = 0; id < 200; ++id) {
    const Id after = random() % 2 == 0 ? id : random() % (id + 1);
    profile.stacks.push_back({random() % 30 == 0 ? none : after - 1, static_cast<Id>(random() % function_count)});
  }
  for (std::vector<model::Sample>* samples : {&profile.samples, &profile.base.emplace().samples}) {
    for (int i = 0; i < 100; ++i)
      samples->push_back({.stack = static_cast<Id>(random() % profile.stacks.size()), .weight = random() % 50});
  }
  return profile;
}

TEST_CASE("subtree weights and totals by key are those that walking each sample's stack gives") {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    const model::Profile profile = random_profile(random);
    const auto key_of = [&](Id stack) { return profile.function_id(stack) - 1; };  // Function 0 has none.
    std::vector<std::uint64_t> weights(profile.stacks.size());
    std::vector<std::uint64_t> totals(function_count - 1);
    for (const model::Sample& sample : profile.samples) {
      std::set<Id> seen{none};
      for (Id at = sample.stack; at != none; at = profile.stacks[at].parent) {
        weights[at] += sample.weight;
        if (seen.insert(key_of(at)).second) totals[key_of(at)] += sample.weight;
      }
    }
    std::vector<std::uint64_t> visited(weights.size(), UINT64_MAX);
    for_each_subtree(profile, profile.samples, [&](Id id, std::uint64_t weight) { visited[id] = weight; });
    CHECK(visited == weights);
    CHECK(totals_by_key(profile, profile.samples, totals.size(), key_of) == totals);
  }
}

TEST_CASE("pruning a call tree leaves the heavy nodes as they were") {
  const auto heavy_nodes = [](const CallTree& tree, std::uint64_t least) {
    std::vector<std::tuple<Id, std::uint32_t, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t>> nodes;
    for (const CallTree::Node& node : tree.nodes) {
      if (std::max(node.total, node.base_total) >= least)
        nodes.emplace_back(node.function, node.depth, node.self, node.total, node.base_self, node.base_total);
    }
    return nodes;
  };
  std::mt19937 random(2);
  for (std::uint64_t least = 0; least < 200; least += 4) {
    const model::Profile profile = random_profile(random);
    const CallTree whole = call_tree(profile, SiblingOrder::heaviest_first);
    const CallTree pruned = call_tree(profile, SiblingOrder::heaviest_first, static_cast<double>(least));
    CHECK(heavy_nodes(pruned, 0) == heavy_nodes(whole, least));
    CHECK(pruned.is_pruned == (pruned.nodes.size() < whole.nodes.size()));
  }
}

}  // namespace
}  // namespace profrt::analysis

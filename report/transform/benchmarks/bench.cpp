#include "report/transform/benchmarks/bench.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "report/model/builder.h"
#include "report/model/describe.h"
#include "report/model/failure.h"
#include "report/model/rewriter.h"
#include "report/model/sample_types.h"
#include "report/transform/benchmarks/attribution.h"

namespace profrt::transform {
namespace {

using model::Id;
using model::none;
using model::Profile;

/// Moves samples under a root and a region that are named after their benchmark.
class Regrouper {
 public:
  explicit Regrouper(Profile& profile)
      : profile_(profile), builder_(profile), rewriter_(profile), attribution_(profile) {}

  void run() {
    rewriter_.finish([&](model::Sample& sample) { return regroup(sample); });
    if (profile_.samples.empty())
      throw model::Failure("--bench finds no measured iteration: " + why_no_iteration(seen_));
    if (undecided_ == 0) return;
    warn(profile_.warnings, {model::Warning::Kind::batches_left_out,
                             {format_weight(undecided_, unit_of(profile_.metric())), rust_debug_advice}});
  }

 private:
  Id regroup(model::Sample& sample) {
    const Position& position = attribution_.position(sample);
    if (position.harness != Harness::none) seen_ = position.harness;
    if (position.timed == Timed::unknown && has_value(sample, profile_.metric())) undecided_ += sample.weight;
    const Benchmark* benchmark = attribution_.benchmark(sample);
    if (benchmark == nullptr) return none;

    const auto [known, is_new] = placements_.try_emplace({benchmark, sample.region});
    if (is_new) known->second = place(*benchmark, sample.region);
    sample.region = known->second.region;
    return graft(known->second.root, position.loop == none ? position.entry : position.loop, sample.stack);
  }

  struct Placement {
    Id root = none;
    Id region = none;
  };

  Placement place(const Benchmark& benchmark, Id region) {
    Placement result;
    if (benchmark.entry != none) {
      model::Function function = profile_.function_of(benchmark.entry);
      function.name = function.full_name = benchmark.name;
      model::Frame frame = profile_.frames[profile_.stacks[benchmark.entry].frame];
      frame.function = builder_.function(function);
      frame.inlined = false;
      result.root = rewriter_.add(none, builder_.frame(frame));
    }
    std::vector<std::string> inner;
    for (; region != none; region = profile_.regions[region].parent) {
      const std::string& name = profile_.regions[region].name;
      if (region != benchmark.mark && name != benchmark.name) inner.push_back(name);
    }
    result.region = builder_.region(none, benchmark.name);
    for (auto part = inner.rbegin(); part != inner.rend(); ++part)
      result.region = builder_.region(result.region, *part);
    return result;
  }

  /// The new stack that has the frames of `stack` below `cut`, under `root`.
  Id graft(Id root, Id cut, Id stack) {
    std::vector<Id> path;
    Id image = root;
    for (; stack != cut; stack = profile_.stacks[stack].parent) {
      if (const auto known = grafted_.find(model::pack(root, stack)); known != grafted_.end()) {
        image = known->second;
        break;
      }
      path.push_back(stack);
    }
    for (auto old = path.rbegin(); old != path.rend(); ++old) {
      grafted_[model::pack(root, *old)] = image = rewriter_.add(image, profile_.stacks[*old].frame);
    }
    return image;
  }

  Profile& profile_;
  model::Builder builder_;
  model::Rewriter rewriter_;
  Attribution attribution_;
  std::map<std::pair<const Benchmark*, Id>, Placement> placements_;  ///< By benchmark and region.
  std::unordered_map<std::uint64_t, Id> grafted_;
  Harness seen_ = Harness::none;
  std::uint64_t undecided_ = 0;
};

}  // namespace

void keep_benchmarks(Profile& profile) {
  // A profile that was saved with --bench has no harness left in it.
  if (std::ranges::count(profile.filters, model::Filter::Kind::bench, &model::Filter::kind) > 0) return;
  Regrouper(profile).run();
  profile.filters.push_back({model::Filter::Kind::bench});
}

void drop_benchmark_numbers(Profile& profile) {
  for (model::Region& region : profile.regions) region.name.resize(without_number(region.name).size());
}

}  // namespace profrt::transform

#include "report/filter/bench.h"

#include <fmt/format.h>

#include <map>
#include <unordered_map>

#include "report/filter/harness.h"
#include "report/model/builder.h"
#include "report/model/describe.h"
#include "report/model/failure.h"
#include "report/model/rewriter.h"

namespace profrt::filter {
namespace {

using model::Id;
using model::none;
using model::Profile;

/// A region whose name starts so holds measured iterations. The rest is the benchmark's name, or under Google Benchmark
/// its arguments.
constexpr std::string_view region_prefix = "bench:";

/// Where a stack stands towards a harness.
struct Position {
  Harness harness = Harness::none;  ///< The innermost that it passed through.
  bool awaits_entry = false;        ///< No user code has run since.
  Timed timed = Timed::no;
  Id entry = none;  ///< The stack at which the harness called the user's code.
  Id loop = none;   ///< The stack at which the measured loop runs.
};

std::vector<Position> find_positions(const Profile& profile, text::SourceFiles& sources) {
  const std::vector<Role> roles =
      for_functions(profile, [&](const auto& function) { return role_of(profile, function); });
  std::vector<Position> positions(profile.stacks.size());
  for (Id id = 0; id < positions.size(); ++id) {
    const auto [parent, frame] = profile.stacks[id];
    Position& position = positions[id];
    if (parent != none) position = positions[parent];
    const Role role = roles[profile.function_id(id)];
    if (position.loop != none) {
      // Without criterion's source, a batch is known by the call that collects its outputs.
      if (position.timed == Timed::unknown && parent == position.loop && profile.frames[frame].inlined) {
        const std::string& name = profile.function_of(id).name;
        if (name.find("::extend") != std::string::npos) position.timed = Timed::yes;
        if (name.find("::collect") != std::string::npos) position.timed = Timed::no;
      }
    } else if (role.harness != Harness::none) {
      position.harness = role.harness;
      position.awaits_entry = true;
      if (!role.iterates) continue;
      position.loop = id;
      position.timed = role.batched ? is_timed(profile, profile.frames[frame], sources) : Timed::yes;
    } else if (position.awaits_entry && profile.function_of(id).origin == model::Origin::user) {
      // libtest's wrapper around a benchmark is named after it, unless the name has lost its path.
      position.awaits_entry =
          position.harness == Harness::libtest && profile.function_of(id).name.starts_with("{closure");
      position.entry = id;
    }
  }
  return positions;
}

/// Moves samples under a root and a region that are named after their benchmark.
class Regrouper {
 public:
  explicit Regrouper(Profile& profile)
      : profile_(profile), builder_(profile), rewriter_(profile), positions_(find_positions(profile, sources_)) {
    for (Id id = 0; id < profile.regions.size(); ++id) {
      const model::Region& region = profile.regions[id];
      const Id outer = region.parent == none ? none : marks_[region.parent];
      marks_.push_back(region.name.starts_with(region_prefix) ? id : outer);
    }
  }

  void run() {
    rewriter_.finish([&](model::Sample& sample) { return regroup(sample); });
    if (profile_.samples.empty())
      throw model::Failure("--bench finds no measured iteration: " + why_no_iteration(seen_));
    if (undecided_ == 0) return;
    warn(profile_,
         fmt::format("--bench leaves out {} in criterion's iter_batched: telling setup from routine there needs "
                     "debug information and criterion's source. {}",
                     format_weight(undecided_, unit_of(profile_.metric)), rust_debug_advice));
  }

 private:
  Id regroup(model::Sample& sample) {
    const Position& position = positions_[sample.stack];
    const Id mark = sample.region == none ? none : marks_[sample.region];
    if (position.harness != Harness::none) seen_ = position.harness;
    if (position.timed == Timed::unknown && sample.metric == profile_.metric) undecided_ += sample.weight;
    if (position.loop == none ? mark == none : position.timed != Timed::yes) return none;

    const Id cut = position.loop == none ? position.entry : position.loop;
    const Id entry = position.entry == none ? cut : position.entry;
    const auto [known, is_new] = labels_.try_emplace({entry, sample.region});
    if (is_new) known->second = label(position.harness, entry, sample.region, mark);
    sample.region = known->second.region;
    return graft(known->second.root, cut, sample.stack);
  }

  struct Label {
    Id root = none;
    Id region = none;
  };

  Label label(Harness harness, Id entry, Id region, Id mark) {
    std::string name = mark == none ? "" : profile_.regions[mark].name.substr(region_prefix.size());
    Label result;
    if (entry != none) {
      model::Function function = profile_.function_of(entry);
      if (name.empty() || name.starts_with('/')) name = benchmark_name(profile_, harness, function, sources_) + name;
      function.name = function.full_name = name;
      model::Frame frame = profile_.frames[profile_.stacks[entry].frame];
      frame.function = builder_.function(function);
      frame.inlined = false;
      result.root = rewriter_.push(none, builder_.frame(frame));
    }
    std::vector<std::string> inner;
    for (; region != none; region = profile_.regions[region].parent) {
      if (region != mark && profile_.regions[region].name != name) inner.push_back(profile_.regions[region].name);
    }
    result.region = builder_.region(none, name.empty() ? "benchmark" : name);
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
      grafted_[model::pack(root, *old)] = image = rewriter_.push(image, profile_.stacks[*old].frame);
    }
    return image;
  }

  Profile& profile_;
  model::Builder builder_;
  model::Rewriter rewriter_;
  text::SourceFiles sources_;
  std::vector<Position> positions_;
  std::vector<Id> marks_;                      ///< For each region, the `bench:` region that holds it.
  std::map<std::pair<Id, Id>, Label> labels_;  ///< By entry and region.
  std::unordered_map<std::uint64_t, Id> grafted_;
  Harness seen_ = Harness::none;
  std::uint64_t undecided_ = 0;
};

}  // namespace

void keep_benchmarks(Profile& profile) {
  Regrouper(profile).run();
  profile.filters.emplace_back("--bench");
}

}  // namespace profrt::filter

#include "report/write/html/page_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "report/analysis/totals.h"
#include "report/model/describe.h"
#include "report/model/lifetimes.h"
#include "report/write/heading.h"
#include "report/write/html/source_excerpts.h"
#include "report/write/subset.h"

namespace profrt::writing {
namespace {

using model::Id;
using model::Profile;
using model::Sample;
using nlohmann::json;

/// -1 for `none`.
std::int32_t index(Id id) { return static_cast<std::int32_t>(id); }

double microseconds(std::uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1000; }

template <typename Entry, typename Pick>
json column(const std::vector<Entry>& table, Pick pick) {
  json values = json::array();
  for (const Entry& entry : table) values.push_back(pick(entry));
  return values;
}

/// The page stripes the function that waited, in place of a `[waiting]` box under it.
Id shown_stack(const Profile& profile, const Sample& sample) {
  return sample.is_blocked() ? analysis::self_stack(profile, sample) : sample.stack;
}

std::vector<Id> sampled_stacks(const Profile& profile) {
  std::vector<Id> stacks;
  stacks.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) stacks.push_back(shown_stack(profile, sample));
  if (profile.base) {
    for (const Sample& sample : profile.base->samples) stacks.push_back(shown_stack(profile, sample));
  }
  return stacks;
}

void add_code(json& page, const Profile& profile, const Subset& subset) {
  const auto functions = [&](auto pick) { return subset.functions.column(profile.functions, pick); };
  page["functions"] = {
      {"name", functions([](auto& function) { return function.name; })},
      {"fullName", functions([](auto& each) { return each.full_name == each.name ? std::string() : each.full_name; })},
      {"module", functions([&](auto& function) { return index(subset.modules.at(function.module)); })},
      {"file", functions([&](auto& function) { return index(subset.files.at(function.file)); })},
      {"line", functions([](auto& function) { return function.line; })},
      {"origin", functions([](auto& function) { return static_cast<int>(function.category); })},
  };
  const auto frames = [&](auto pick) { return subset.frames.column(profile.frames, pick); };
  page["frames"] = {
      {"func", frames([&](auto& frame) { return subset.functions.at(frame.function); })},
      {"file", frames([&](auto& frame) { return index(subset.files.at(frame.file)); })},
      {"line", frames([](auto& frame) { return frame.line; })},
      {"inlined", frames([](auto& frame) { return frame.inlined ? 1 : 0; })},
  };
  const auto stacks = [&](auto pick) { return subset.stacks.column(profile.stacks, pick); };
  page["stacks"]["parent"] = stacks([&](auto& stack) { return index(subset.stacks.at(stack.parent)); });
  page["stacks"]["frame"] = stacks([&](auto& stack) { return subset.frames.at(stack.frame); });
  page["modules"] = subset.modules.column(profile.modules, [](auto& module) { return module.name; });
  page["files"] = column(source_excerpts(profile, subset), [](const SourceExcerpt& excerpt) {
    json lines = json::object();
    for (const auto& [number, text] : excerpt.lines) lines[std::to_string(number)] = text;
    return json{{"path", excerpt.path}, {"changed", excerpt.changed}, {"lines", std::move(lines)}};
  });
}

json thread_label(const Profile& profile, const model::Thread& thread) {
  const model::Process& process = profile.processes[thread.process];
  std::string detail = std::to_string(thread.tid);
  if (profile.processes.size() > 1) detail += fmt::format(" in {} {}", process.name, process.pid);
  return {{"name", thread_name(profile, thread)}, {"detail", detail}, {"timed", thread.tid != 0}};
}

/// A renamed thread has an entry for each name. For each entry, the one under which that thread weighs most.
std::vector<Id> merge_renamed_threads(const Profile& profile) {
  std::map<std::pair<Id, std::uint32_t>, Id> heaviest;
  for (const Track& track : tracks_of(profile)) {
    if (track.thread == nullptr) continue;
    heaviest.try_emplace({track.thread->process, track.thread->tid}, track.thread - profile.threads.data());
  }
  std::vector<Id> merged;
  merged.reserve(profile.threads.size());
  for (const model::Thread& thread : profile.threads) {
    merged.push_back(heaviest.try_emplace({thread.process, thread.tid}, merged.size()).first->second);
  }
  return merged;
}

/// What the page needs to weigh the samples for any range. Null for a metric that just adds up over time.
json lifetimes(const Profile& profile) {
  if (only_accumulates(profile.metric()) || profile.base ||
      std::ranges::any_of(profile.heap_values, model::are_only_totals))
    return nullptr;
  const auto of_samples = [&](auto pick) {
    return column(profile.samples, [&](const Sample& sample) { return pick(profile.heap_values[sample.heap]); });
  };
  using Values = const model::HeapValues&;
  return {{"metric", name_of(profile.metric())},
          {"born", of_samples([](Values values) {
             return values.lifetime.born_ns == model::Lifetime::born_earlier ? -1
                                                                             : microseconds(values.lifetime.born_ns);
           })},
          {"from", of_samples([](Values values) { return microseconds(values.lifetime.from_ns); })},
          {"until", of_samples([](Values values) { return microseconds(values.lifetime.until_ns); })},
          {"bytes", of_samples([](Values values) { return values.lifetime.bytes; })},
          {"stays", of_samples([](Values values) { return values.live_bytes != 0 ? 1 : 0; })}};
}

void add_samples(json& page, const Profile& profile, const Subset& subset) {
  const std::vector<Id> merged = merge_renamed_threads(profile);
  Renumbering threads;
  Renumbering regions;
  for (const Sample& sample : profile.samples) regions.add_with_ancestors(profile.regions, sample.region);
  const auto stack_of = [&](auto& sample) { return subset.stacks.at(shown_stack(profile, sample)); };
  const auto weight_of = [](auto& sample) { return sample.weight; };

  json& samples = page["samples"];
  samples["stack"] = column(profile.samples, stack_of);
  samples["weight"] = column(profile.samples, weight_of);
  samples["thread"] = column(profile.samples, [&](auto& sample) { return threads.add(merged[sample.thread]); });
  samples["region"] = column(profile.samples, [&](auto& sample) { return index(regions.at(sample.region)); });
  samples["time"] = column(profile.samples, [](auto& sample) { return sample.time_ns / 1000; });
  samples["waiting"] = column(profile.samples, [](auto& sample) {
    return sample.is_blocked() ? 1 : sample.waiting ? 2 : 0;
  });

  page["threads"] = threads.column(profile.threads, [&](auto& thread) { return thread_label(profile, thread); });
  page["regions"] = {
      {"parent", regions.column(profile.regions, [&](auto& region) { return index(regions.at(region.parent)); })},
      {"name", regions.column(profile.regions, [](auto& region) { return region.name; })},
  };
  page["heap"]["time"] = column(profile.heap_over_time, [](auto& point) { return microseconds(point.time_ns); });
  page["heap"]["bytes"] = column(profile.heap_over_time, [](auto& point) { return point.live_bytes; });

  page["lifetimes"] = lifetimes(profile);

  page["base"] = nullptr;
  if (!profile.base) return;
  const analysis::Noise noise(profile);
  page["base"] = {
      {"stack", column(profile.base->samples, stack_of)},
      {"weight", column(profile.base->samples, weight_of)},
      {"quantumBefore", noise.quantum_before},
      {"quantumAfter", noise.quantum_after},
  };
}

}  // namespace

std::string page_data(const Profile& profile) {
  const std::uint64_t last_slice = profile.samples.empty() ? 0 : profile.samples.back().time_ns;
  json page = {
      {"title", model::title(profile)},
      {"measure", model::describe(profile.metric())},
      {"unit", model::name_of(model::unit_of(profile.metric()))},
      {"duration", microseconds(std::max(profile.duration_ns, last_slice + profile.slice_ns))},
      {"slice", microseconds(profile.slice_ns)},
      {"summary", summary_lines(profile)},
      {"warnings", to_text(profile.warnings)},
  };
  const Subset subset(profile, sampled_stacks(profile));
  add_code(page, profile, subset);
  add_samples(page, profile, subset);
  return page.dump();
}

}  // namespace profrt::writing

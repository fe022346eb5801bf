#include "report/write/html/page_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "report/analysis/totals.h"
#include "report/model/describe.h"
#include "report/model/lifetimes.h"
#include "report/text/printable.h"
#include "report/write/heading.h"
#include "report/write/html/packed_column.h"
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

template <typename Entry, typename Pick>
json column(const std::vector<Entry>& table, Pick pick) {
  json values = json::array();
  for (const Entry& entry : table) values.push_back(pick(entry));
  return values;
}

template <typename Table, typename Pick>
std::string packed(const Table& table, Pick pick) {
  PackedColumn values;
  for (const auto& entry : table) values.add(static_cast<std::int64_t>(pick(entry)));
  return std::move(values).take();
}

/// The metrics that the page can show from one profile. That of the heap has all its values, unless it has a base.
std::vector<model::Metric> metrics_of(const Profile& profile) {
  std::vector<model::Metric> metrics;
  for (const model::SampleType& type : profile.sample_types) {
    if (metrics.empty() || !profile.base) metrics.push_back(type.metric);
  }
  return metrics;
}

/// The page shades the function that waited, in place of a `[waiting]` or `[ready to run]` box under it.
Id shown_stack(const Profile& profile, const Sample& sample) {
  return sample.waiting ? analysis::self_stack(profile, sample) : sample.stack;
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

void add_code(json& page, const Profile& profile, const Subset& subset, bool has_source) {
  const auto functions = [&](auto pick) { return subset.functions.column(profile.functions, pick); };
  page["functions"] = {
      {"name", functions([](auto& function) { return function.name; })},
      {"fullName", functions([](auto& each) { return each.full_name == each.name ? std::string() : each.full_name; })},
      {"module", functions([&](auto& function) { return index(subset.modules.at(function.module)); })},
      {"file", functions([&](auto& function) { return index(subset.files.at(function.file)); })},
      {"line", functions([](auto& function) { return function.line; })},
      {"origin", functions([](auto& function) { return static_cast<int>(function.category); })},
  };
  const auto frames = [&](auto pick) {
    return packed(subset.frames.old_ids(), [&](Id id) { return pick(profile.frames[id]); });
  };
  page["frames"] = {
      {"func", frames([&](auto& frame) { return subset.functions.at(frame.function); })},
      {"file", frames([&](auto& frame) { return index(subset.files.at(frame.file)); })},
      {"line", frames([](auto& frame) { return frame.line; })},
      {"inlined", frames([](auto& frame) { return frame.inlined ? 1 : 0; })},
  };
  const auto stacks = [&](auto pick) {
    return packed(subset.stacks.old_ids(), [&](Id id) { return pick(profile.stacks[id]); });
  };
  page["stacks"]["parent"] = stacks([&](auto& stack) { return index(subset.stacks.at(stack.parent)); });
  page["stacks"]["frame"] = stacks([&](auto& stack) { return subset.frames.at(stack.frame); });
  page["modules"] = subset.modules.column(profile.modules, [](auto& module) { return module.name; });
  page["files"] = column(source_excerpts(profile, subset, has_source), [](const SourceExcerpt& excerpt) {
    json lines = json::object();
    for (const auto& [number, text] : excerpt.lines) lines[std::to_string(number)] = text;
    return json{{"path", excerpt.path}, {"changed", excerpt.changed}, {"lines", std::move(lines)}};
  });
}

json thread_label(const Profile& profile, const model::Thread& thread) {
  const model::Process& process = profile.processes[thread.process];
  std::string detail = std::to_string(thread.tid);
  if (profile.processes.size() > 1) detail += fmt::format(" in {} {}", process.name, process.pid);
  return {{"name", thread_name(profile, thread)}, {"detail", detail}, {"tid", thread.tid}};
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

/// What the page needs to weigh the samples of the heap for any range. Null for other samples.
json lifetimes(const Profile& profile) {
  if (!is_heap(profile.metric()) || profile.base || std::ranges::any_of(profile.heap_values, model::are_only_totals))
    return nullptr;
  const auto of_samples = [&](auto pick) {
    return packed(profile.samples, [&](const Sample& sample) { return pick(profile.heap_values[sample.heap]); });
  };
  using Values = const model::HeapValues&;
  static_assert(static_cast<std::int64_t>(model::Lifetime::born_earlier) == -1);
  return {{"born", of_samples([](Values values) { return values.lifetime.born_ns; })},
          {"from", of_samples([](Values values) { return values.lifetime.from_ns; })},
          {"until", of_samples([](Values values) { return values.lifetime.until_ns; })},
          {"bytes", of_samples([](Values values) { return values.lifetime.bytes; })},
          {"stays", of_samples([](Values values) { return values.live_bytes != 0 ? 1 : 0; })}};
}

void add_metrics(json& page, const Profile& profile) {
  for (const model::Metric metric : metrics_of(profile)) {
    const auto weight_of = [&](const Sample& sample) {
      if (sample.heap == model::none) return sample.weight;
      model::HeapValues values = profile.heap_values[sample.heap];
      return values[metric];
    };
    std::uint64_t total = 0;
    for (const Sample& sample : profile.samples) total += weight_of(sample);
    page["metrics"][name_of(metric)] = {{"measure", describe(metric)},
                                        {"unit", name_of(unit_of(metric))},
                                        {"summary", summary_lines(profile, metric, total)},
                                        {"weight", packed(profile.samples, weight_of)}};
  }
}

void add_samples(json& page, const Profile& profile, const Subset& subset) {
  const std::vector<Id> merged = merge_renamed_threads(profile);
  Renumbering threads;
  Renumbering regions;
  Renumbering labels;
  for (const Sample& sample : profile.samples) {
    regions.add_with_ancestors(profile.regions, sample.region);
    labels.add_with_ancestors(profile.labels, sample.labels);
  }
  const auto stack_of = [&](auto& sample) { return subset.stacks.at(shown_stack(profile, sample)); };

  json& samples = page["samples"];
  samples["stack"] = packed(profile.samples, stack_of);
  samples["thread"] = packed(profile.samples, [&](auto& sample) { return threads.add(merged[sample.thread]); });
  samples["region"] = packed(profile.samples, [&](auto& sample) { return index(regions.at(sample.region)); });
  samples["labels"] = packed(profile.samples, [&](auto& sample) { return index(labels.at(sample.labels)); });
  samples["slice"] = packed(profile.samples, [&](auto& sample) { return sample.time_ns / profile.slice_ns; });
  samples["finding"] = packed(profile.samples, [](auto& sample) { return sample.finding; });
  samples["state"] = packed(profile.samples, [](auto& sample) {
    return sample.is_blocked() ? 1 : sample.waiting ? 2 : 0;
  });

  page["threads"] = threads.column(profile.threads, [&](auto& thread) { return thread_label(profile, thread); });
  page["regions"] = {
      {"parent", regions.column(profile.regions, [&](auto& region) { return index(regions.at(region.parent)); })},
      {"name", regions.column(profile.regions, [](auto& region) { return region.name; })},
  };
  page["labels"] = {
      {"parent", labels.column(profile.labels, [&](auto& label) { return index(labels.at(label.parent)); })},
      {"key", labels.column(profile.labels, [](auto& label) { return label.key; })},
      {"value", labels.column(profile.labels, [](auto& label) { return label.value; })},
  };
  page["heap"]["time"] = packed(profile.heap_over_time, [](auto& point) { return point.time_ns; });
  page["heap"]["bytes"] = packed(profile.heap_over_time, [](auto& point) { return point.live_bytes; });
  page["lifetimes"] = lifetimes(profile);

  page["base"] = nullptr;
  if (!profile.base) return;
  const analysis::Noise noise(profile);
  page["base"] = {
      {"stack", packed(profile.base->samples, stack_of)},
      {"weight", packed(profile.base->samples, [](auto& sample) { return sample.weight; })},
      {"quantumBefore", noise.quantum_before},
      {"quantumAfter", noise.quantum_after},
  };
}

json finding_json(const model::Finding& finding) {
  const symbolize::LineRange lines =
      finding.line != 0 ? symbolize::LineRange{finding.line, finding.line} : finding.candidates;
  return {{"kind", finding.kind},         {"function", finding.function},
          {"file", finding.file},         {"lines", lines.empty() ? json() : json{lines.first, lines.last}},
          {"weight", finding.weight},     {"cause", finding.cause},
          {"evidence", finding.evidence}, {"remedy", finding.remedy}};
}

}  // namespace

std::string page_contents(std::span<const Profile> profiles, const PageCommand& command) {
  std::map<model::Metric, json> metrics;
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    for (const model::Metric metric : metrics_of(profiles[i]))
      metrics[metric] = {{"name", name_of(metric)}, {"measure", describe(metric)}, {"profile", i}};
  }
  json contents{{"first", name_of(profiles.front().metric())}, {"command", nullptr}};
  for (auto& [metric, entry] : metrics) contents["metrics"].push_back(std::move(entry));
  const auto printable = [](const std::vector<std::string>& words) { return column(words, text::printable); };
  if (!command.words.empty())
    contents["command"] = {{"words", printable(command.words)}, {"options", column(command.options, printable)}};
  return contents.dump();
}

std::string page_data(const Profile& profile, bool has_source) {
  const std::uint64_t last_slice = profile.samples.empty() ? 0 : profile.samples.back().time_ns;
  const std::uint64_t end_ns = std::min(profile.range.to_ns, std::max(profile.duration_ns, last_slice) + 1);
  const auto is_idle_note = [](const model::Filter& each) { return each.kind == model::Filter::Kind::idle_threads; };
  json page = {
      {"title", model::title(profile)},
      {"span", {{"start", std::min(profile.range.from_ns, end_ns - 1)}, {"end", end_ns}}},
      {"isCut", profile.range.to_ns != model::never_ns},
      {"origin", profile.follows_calendar ? json(std::to_string(profile.started_unix_ns)) : json()},
      {"slice", profile.slice_ns},
      {"lacksIdleThreads", std::ranges::any_of(profile.filters, is_idle_note)},
      {"warnings", to_text(profile.warnings)},
      {"findings", column(profile.findings, finding_json)},
  };
  const Subset subset(profile, sampled_stacks(profile));
  add_metrics(page, profile);
  add_code(page, profile, subset, has_source);
  add_samples(page, profile, subset);
  return page.dump();
}

}  // namespace profrt::writing

#include "report/transform/select.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "report/languages/languages.h"
#include "report/model/describe.h"
#include "report/model/failure.h"
#include "report/model/labels.h"
#include "report/model/lifetimes.h"
#include "report/model/rewriter.h"
#include "report/text/printable.h"
#include "report/transform/benchmarks/bench.h"

namespace profrt::transform {
namespace {

using model::Failure;
using model::Id;
using model::none;
using model::Profile;
using model::Sample;

std::string_view text_of(const Pattern& pattern) { return pattern.text(); }
std::string_view text_of(std::string_view name) { return name; }

/// How an option's matches and misses are noted.
struct Option {
  std::string name;
  model::Filter::Kind filter = model::Filter::Kind::other;
  model::Warning::Kind miss = model::Warning::Kind::nothing_matches;

  [[nodiscard]] model::Filter note(std::string_view value) const {
    return {filter, (filter == model::Filter::Kind::other ? name + ' ' : "") + text::printable(value)};
  }
};

/// What any of the `wanted` matches. One that matches nothing gets a warning, or fails if nothing else is `needed`.
template <typename Wanted, typename Match, typename Explain>
std::vector<bool> match_any(Profile& profile, const Option& option, const std::vector<Wanted>& wanted, bool needed,
                            Match match, Explain explain) {
  std::vector<bool> any;
  std::vector<std::string> misses;
  for (const Wanted& one : wanted) {
    const std::vector<bool> found = match(one);
    any.resize(found.size());
    for (std::size_t i = 0; i < any.size(); ++i) any[i] = any[i] || found[i];
    if (std::ranges::count(found, true) == 0) {
      misses.push_back(explain(one));
    } else {
      profile.filters.push_back(option.note(text_of(one)));
    }
  }
  if (needed && misses.size() == wanted.size()) throw Failure(misses.front());
  for (const std::string& miss : misses) warn(profile.warnings, {option.miss, {miss}});
  return any;
}

/// The same, for the entries of a table.
template <typename Entry, typename Wanted, typename Matches, typename Label>
std::vector<bool> match_entries(Profile& profile, const Option& option, const std::vector<Entry>& table,
                                const std::vector<Wanted>& wanted, Matches matches, Label label,
                                const std::string& advice = "", std::string noun = "") {
  if (noun.empty()) noun = option.name.substr(2);
  return match_any(
      profile, option, wanted, true,
      [&](const Wanted& one) {
        std::vector<bool> found;
        found.reserve(table.size());
        for (const Entry& entry : table) found.push_back(matches(one, entry));
        return found;
      },
      [&](const Wanted& one) {
        std::vector<std::string> names(table.size());
        std::ranges::transform(table, names.begin(), label);
        return no_match(option.name, text_of(one), noun, names) + advice;
      });
}

std::vector<bool> match_functions(Profile& profile, std::string_view option, const std::vector<Pattern>& patterns,
                                  bool needed) {
  return match_any(
      profile, {std::string(option)}, patterns, needed,
      [&](const Pattern& pattern) { return pattern.match_functions(profile); },
      [&](const Pattern& pattern) { return no_function_matches(option, pattern, profile); });
}

template <typename Node>
void pass_to_children(const std::vector<Node>& tree, std::vector<bool>& kept) {
  for (Id id = 0; id < kept.size(); ++id) {
    if (tree[id].parent != none && kept[tree[id].parent]) kept[id] = true;
  }
}

void keep_processes(Profile& profile, const std::vector<Pattern>& patterns) {
  const std::vector<bool> kept = match_entries(
      profile, {"--process", model::Filter::Kind::process, model::Warning::Kind::no_process_matches}, profile.processes,
      patterns,
      [](const Pattern& pattern, const model::Process& process) {
        const bool is_pid = pattern.text().find_first_not_of("0123456789") == std::string::npos;
        return is_pid ? pattern.text() == std::to_string(process.pid)
                      : pattern.matches(process.name) || pattern.matches(process.command);
      },
      [](const model::Process& process) { return fmt::format("{} ({})", process.name, process.pid); });
  std::erase_if(profile.samples, [&](const Sample& sample) { return !kept[profile.threads[sample.thread].process]; });
  // The peak is that of these processes. The other filters take their share of it.
  recount_heap_over_time(profile);
  find_heap_peak(profile);
}

void keep_threads(Profile& profile, const std::vector<Pattern>& patterns) {
  std::set<std::string> ids;
  for (const model::Thread& thread : profile.threads) ids.insert(std::to_string(thread.tid));
  const std::vector<bool> kept = match_entries(
      profile, {"--thread"}, profile.threads, patterns,
      [&](const Pattern& pattern, const model::Thread& thread) {
        if (ids.contains(pattern.text())) return pattern.text() == std::to_string(thread.tid);
        return thread.tid != 0 && pattern.matches(thread.name);
      },
      [](const model::Thread& thread) { return thread.tid == 0 ? std::string() : thread.name; });
  std::erase_if(profile.samples, [&](const Sample& sample) { return !kept[sample.thread]; });
}

void keep_regions(Profile& profile, const std::vector<std::string>& names) {
  const languages::Language& language = languages::language_of(profile.language);
  const std::string advice = language.carrying_advice.empty() ? "" : fmt::format("\n  {}", language.carrying_advice);
  if (profile.regions.empty()) {
    throw Failure(fmt::format("--region '{}' matches no region: no sample was taken inside any.\n  Mark one with {}.{}",
                              text::printable(names.front()), language.region_api, advice));
  }
  std::vector<bool> kept = match_entries(
      profile, {"--region"}, profile.regions, names,
      [](const std::string& name, const model::Region& region) { return region.name == text::printable(name); },
      [](const model::Region& region) { return region.name; }, advice);
  pass_to_children(profile.regions, kept);
  std::erase_if(profile.samples, [&](const Sample& sample) { return sample.region == none || !kept[sample.region]; });
}

void keep_labels(Profile& profile, const std::vector<std::string>& pairs) {
  if (profile.labels.empty()) {
    throw Failure(fmt::format("--label '{}' matches no label: no sample has any.\n  Set one with profrt_label.",
                              text::printable(pairs.front())));
  }
  std::map<std::string, std::vector<std::string>> by_key;
  for (const std::string& pair : pairs) by_key[pair.substr(0, pair.find('='))].push_back(text::printable(pair));
  const auto spelled = [](const model::Label& label) { return label.key + '=' + label.value; };
  for (const auto& [key, wanted] : by_key) {
    std::vector<bool> kept = match_entries(
        profile, {"--label"}, profile.labels, wanted,
        [&](const std::string& pair, const model::Label& label) { return spelled(label) == pair; }, spelled);
    pass_to_children(profile.labels, kept);
    std::erase_if(profile.samples, [&](const Sample& sample) { return sample.labels == none || !kept[sample.labels]; });
  }
}

void ignore(Profile& profile, const std::vector<Pattern>& patterns) {
  const std::vector<bool> matched = match_functions(profile, "--ignore", patterns, false);
  std::vector<bool> dropped(profile.stacks.size());
  for (Id id = 0; id < dropped.size(); ++id) {
    const Id parent = profile.stacks[id].parent;
    dropped[id] = matched[profile.function_id(id)] || (parent != none && dropped[parent]);
  }
  std::erase_if(profile.samples, [&](const Sample& sample) { return dropped[sample.stack]; });
}

template <typename Keeps>
void keep_samples(Profile& profile, std::string note, Keeps keeps) {
  profile.filters.push_back({.argument = std::move(note)});
  std::erase_if(profile.samples, [&](const Sample& sample) { return !keeps(sample); });
}

void keep_states(Profile& profile, const std::vector<std::string>& states) {
  keep_samples(profile, fmt::format("--state {}", fmt::join(states, ", ")), [&](const Sample& sample) {
    return std::ranges::count(states, sample.is_ready() ? "ready" : sample.waiting ? "waiting" : "running") > 0;
  });
}

void cut_above(Profile& profile, const std::vector<bool>& matched) {
  model::Rewriter rewriter(profile);
  for (Id id = 0; id < profile.stacks.size(); ++id) {
    const Id parent = rewriter.parent_image(id);
    if (parent != none || matched[profile.function_id(id)]) rewriter.keep(id, parent);
  }
  rewriter.finish();
}

void require_samples(const Profile& profile) {
  if (!profile.samples.empty()) return;
  throw Failure(fmt::format("no sample is left after {}.\n  Loosen {}.", fmt::join(to_text(profile.filters), " and "),
                            profile.filters.size() == 1 ? "the filter" : "or drop one of the filters"));
}

}  // namespace

void keep_under_root(Profile& profile, const std::string& name) {
  const std::vector<bool> matched = match_entries(
      profile, {"--root"}, profile.functions, std::vector{text::printable(name)},
      [](const std::string& wanted, const model::Function& function) { return function.name == wanted; },
      [](const model::Function& function) { return function.name; }, "", "function");
  cut_above(profile, matched);
  require_samples(profile);
}

void select(Profile& profile, const Selection& selection) {
  if (!selection.processes.empty()) keep_processes(profile, selection.processes);
  if (!selection.threads.empty()) keep_threads(profile, selection.threads);
  if (!selection.ignore.empty()) ignore(profile, selection.ignore);
  if (selection.bench && !profile.samples.empty()) keep_benchmarks(profile);
  if (!selection.regions.empty()) keep_regions(profile, selection.regions);
  for (const std::string& name : selection.enclosing_regions) keep_regions(profile, {name});
  if (selection.outside_regions)
    keep_samples(profile, "--no-region", [](const Sample& sample) { return sample.region == none; });
  if (!selection.labels.empty()) keep_labels(profile, selection.labels);
  for (const std::string& given : selection.absent_labels) {
    const std::string key = text::printable(given);
    keep_samples(profile, "--no-label " + key,
                 [&](const Sample& sample) { return !label_value(profile, sample.labels, key); });
  }
  if (!selection.states.empty()) keep_states(profile, selection.states);
  if (!selection.focus.empty()) cut_above(profile, match_functions(profile, "--focus", selection.focus, true));
  require_samples(profile);
}

void sum_heap_values(Profile& profile, bool keeps_values) {
  for (Sample& sample : profile.samples) {
    if (sample.heap != none) profile.heap += profile.heap_values[sample.heap];
    if (!keeps_values) sample.heap = none;
  }
  const auto is_empty = [](const Sample& sample) { return sample.weight == 0; };
  if (std::ranges::all_of(profile.samples, is_empty))
    warn(profile.warnings, {model::Warning::Kind::metric_is_empty, {std::string(describe(profile.metric()))}});
  if (keeps_values) return;
  profile.heap_values = std::vector<model::HeapValues>();
  if (is_heap(profile.metric())) std::erase_if(profile.samples, is_empty);
}

}  // namespace profrt::transform

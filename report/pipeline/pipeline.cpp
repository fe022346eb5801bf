#include "report/pipeline/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "report/analysis/growth.h"
#include "report/analysis/totals.h"
#include "report/model/builder.h"
#include "report/model/describe.h"
#include "report/model/failure.h"
#include "report/model/sample_types.h"
#include "report/model/slicer.h"
#include "report/model/source_text.h"
#include "report/text/numbers.h"
#include "report/transform/arguments.h"
#include "report/transform/benchmarks/bench.h"
#include "report/transform/benchmarks/iterations.h"
#include "report/transform/copies.h"
#include "report/transform/escaped_work.h"
#include "report/transform/findings.h"
#include "report/transform/namesakes.h"
#include "report/transform/runs.h"
#include "report/transform/shape.h"
#include "report/transform/thread_names.h"

namespace profrt::pipeline {
namespace {

using model::Failure;
using model::Filter;
using model::Profile;
using model::Warning;

reading::Options load_options(const Request& request) {
  // criterion's results are matched with samples by their time.
  return {.symbols = request.symbols,
          .period = request.period,
          .timeline = request.format->timeline || request.selection.bench,
          .addresses = request.format->addresses || request.instructions,
          .metric = request.metric,
          .all_metrics = request.format->name == "saved" || request.format->name == "html",
          .libtest_output = request.bench_output,
          .on_progress = request.on_progress};
}

void select(Profile& profile, const Request& request, bool is_compared) {
  transform::name_threads(profile);
  transform::classify_waits(profile);
  transform::disown_derived_code(profile);
  transform::warn_of_escaped_work(profile, !request.selection.regions.empty() ||
                                               std::ranges::count(request.breakdowns, writing::Breakdown::region) > 0);
  const bool is_saved = request.format->name == "saved";
  if (is_saved || (is_compared && request.selection.bench)) transform::count_iterations(profile);
  if (!request.selection.bench && (!is_saved || !request.selection.regions.empty()))
    transform::drop_benchmark_numbers(profile);
  transform::select(profile, request.selection);
}

/// Keeps what the writers show of a profile, or of a base.
void narrow(Profile& profile, const Request& request, bool is_compared) {
  transform::sum_heap_values(profile, request.format->heap_values && !is_compared);
  const transform::Selection& selection = request.selection;
  const bool asked_for =
      !selection.threads.empty() || !selection.focus.empty() || !selection.regions.empty() || !selection.labels.empty();
  if (!request.idle_threads && !request.full && !asked_for) transform::thin_idle_threads(profile);
  const std::string_view format = request.format->name;
  if (format == "text" || format == "json" || format == "html") transform::find_mistakes(profile, format == "html");
}

bool has_filter(const Profile& profile, Filter::Kind kind) {
  return std::ranges::count(profile.filters, kind, &Filter::kind) > 0;
}

void warn_of_unequal_ranges(Profile& profile, const Profile& base) {
  const auto length = [](model::TimeRange range) { return range.to_ns - range.from_ns; };
  const std::uint64_t before = length(base.shown_range());
  const std::uint64_t after = length(profile.shown_range());
  if (only_accumulates(profile.metric()) && std::min(before, after) < std::max(before, after) / 20 * 19)
    warn(profile.warnings, {Warning::Kind::ranges_differ, {text::duration(before), text::duration(after)}});
}

void attach_base(Profile& profile, Profile base, const Request& request) {
  if (mode_name(base.metric()) != mode_name(profile.metric())) {
    throw Failure(
        fmt::format("--diff cannot compare a {} profile with a {} base.\n  Record both with the same PROFRT, or give a "
                    "--metric that both have.",
                    mode_name(profile.metric()), mode_name(base.metric())));
  }
  try {
    if (!base.samples.empty()) select(base, request, true);
  } catch (const Failure& empty) {
    base.samples.clear();
    const bool may_quote_arguments = !request.selection.processes.empty() || has_filter(base, Filter::Kind::process);
    warn(base.warnings, {may_quote_arguments ? Warning::Kind::processes_have_no_sample : Warning::Kind::nothing_matches,
                         {empty.what()}});
  }
  if (request.base_period) warn_of_unequal_ranges(profile, base);
  std::optional<std::pair<transform::RunWeights, transform::RunWeights>> weights;
  if (request.fail_over_percent) weights.emplace(base, profile);
  std::vector<model::ComparedBenchmark> benchmarks;
  if (has_filter(profile, Filter::Kind::bench) && has_filter(base, Filter::Kind::bench))
    benchmarks = transform::scale_to_same_work(profile, base);
  model::RunTotals runs;
  if (weights) {
    runs = {weights->first.totals(benchmarks), weights->second.totals(benchmarks)};
    if (benchmarks.empty()) transform::scale_to_same_runs(base, runs);
    if (!analysis::has_enough_runs(runs) && !is_heap(profile.metric()))
      warn(profile.warnings, {Warning::Kind::too_few_runs, {std::to_string(analysis::enough_runs)}});
  }
  const bool are_copies = transform::are_copies(base, profile);
  std::vector<model::Sample> shared =
      are_copies ? transform::live_in_both(base, profile) : std::vector<model::Sample>();
  narrow(profile, request, true);
  narrow(base, request, true);
  transform::weigh_benchmarks(base, benchmarks, &model::ComparedBenchmark::before);
  transform::weigh_benchmarks(profile, benchmarks, &model::ComparedBenchmark::after);
  for (Warning& warning : base.warnings) {
    if (std::ranges::count(profile.warnings, warning) > 0) continue;
    warning.is_of_base = true;
    warn(profile.warnings, std::move(warning));
  }
  for (model::Sample& sample : base.samples) {
    sample.thread = 0;
    sample.region = model::none;
    sample.time_ns = 0;
    sample.finding = 0;
  }
  transform::match_functions(profile, base);
  model::Builder builder(profile);
  adopt_tables(builder, base);
  profile.base = {std::move(base.samples), base.stats(), std::move(benchmarks), base.duration_ns,
                  std::move(base.findings)};
  profile.base->is_nested = are_copies && only_accumulates(profile.metric());
  profile.base->shared = std::move(shared);
  profile.base->runs = std::move(runs);
}

/// Whether more than a stray sample or two have a nameless frame.
bool lacks_names(const Profile& profile, const std::vector<model::Sample>& samples) {
  std::vector<bool> has_nameless(profile.stacks.size());
  for (model::Id id = 0; id < has_nameless.size(); ++id) {
    const model::Id parent = profile.stacks[id].parent;
    has_nameless[id] = profile.function_of(id).nameless || (parent != model::none && has_nameless[parent]);
  }
  std::uint64_t count = 0;
  std::uint64_t weight = 0;
  for (const model::Sample& sample : samples) {
    if (!has_nameless[sample.stack]) continue;
    count += sample.count;
    weight += sample.weight;
  }
  return count > 2 || weight > analysis::total_weight(samples) / 20;
}

/// Every C++ thread starts in a nameless function of the stripped libstdc++, which is hidden. And now and then a sample
/// lands in the finalizer of a library that the program never used, such as one that libunwind needs.
/// Nor has one who checks proofs any use for the names that Lean's own library lacks.
void drop_moot_warnings(Profile& profile) {
  const bool is_checking = std::ranges::count(profile.modules, model::lean_step_module, &model::Module::path) > 0;
  if (!is_checking &&
      (lacks_names(profile, profile.samples) || (profile.base && lacks_names(profile, profile.base->samples))))
    return;
  std::erase_if(profile.warnings,
                [](const Warning& warning) { return warning.kind == Warning::Kind::stripped_modules; });
}

void warn_of_unknown_key(Profile& profile, const std::string& key) {
  std::vector<std::string> keys(profile.labels.size());
  std::ranges::transform(profile.labels, keys.begin(), &model::Label::key);
  if (std::ranges::count(keys, key) == 0)
    warn(profile.warnings, {Warning::Kind::nothing_matches, {transform::no_match("--by", key, "label's key", keys)}});
}

/// All that follows loading.
Profile refine(Profile profile, std::optional<Profile> base, const Request& request) {
  request.on_progress("selecting samples");
  select(profile, request, base.has_value());
  const bool is_saved = request.format->name == "saved";
  if (base) {
    attach_base(profile, std::move(*base), request);
  } else if (!is_saved) {
    narrow(profile, request, false);
  }
  // The base brings warnings of its own.
  if (!request.with_arguments) transform::remove_arguments(profile);
  if (is_saved) {
    compact(profile);
    replace_text_with_checksums(profile);
    return profile;
  }

  request.on_progress("shaping stacks");
  for (const transform::Pattern& pattern : request.hide) {
    const std::vector<bool> chosen = pattern.match_functions(profile);
    if (std::ranges::count(chosen, true) == 0)
      warn(profile.warnings, {Warning::Kind::nothing_matches, {no_function_matches("--hide", pattern, profile)}});
    transform::hide_functions(profile, chosen);
  }
  transform::shape(profile, {.full = request.full,
                             .keep_roots = !request.selection.focus.empty(),
                             .just_my_code = request.just_my_code,
                             .no_inlined = request.no_inlined,
                             .roots = request.roots,
                             .by_name = request.format->name == "folded",
                             .keep_recursion = request.annotate.has_value()});
  drop_moot_warnings(profile);
  for (const std::string& key : request.label_keys) warn_of_unknown_key(profile, key);
  for (const auto& [option, pattern] : {std::pair("--callers", request.callers), {"--annotate", request.annotate}}) {
    if (pattern && std::ranges::count(pattern->match_functions(profile), true) == 0)
      throw Failure(no_function_matches(option, *pattern, profile));
  }
  return profile;
}

/// A page has a profile for each mode, since one of the heap serves all its metrics. A comparison needs one for each
/// metric.
std::vector<model::Metric> page_metrics(const Profile& profile, model::Metric first, bool is_compared) {
  std::vector<model::Metric> metrics{first};
  for (const model::SampleType& type : profile.sample_types) {
    const bool is_served = !is_compared && is_heap(type.metric) && std::ranges::any_of(metrics, model::is_heap);
    if (type.metric != first && !is_served) metrics.push_back(type.metric);
  }
  return metrics;
}

template <typename T>
T take_or_copy(T& value, bool may_take) {
  if (may_take) return std::move(value);
  return value;
}

Profile load_base(const reading::Inputs& inputs, const Request& request) {
  reading::Options options = load_options(request);
  options.period = request.base_period.value_or(request.period);
  options.timeline = request.selection.bench;
  options.libtest_output.reset();
  options.may_be_empty = !request.base_period;
  return reading::load(inputs, options);
}

}  // namespace

std::vector<Warning> keep_names(const Request& request, const reading::Inputs& inputs) {
  return reading::keep_names(inputs, load_options(request));
}

std::vector<Profile> prepare(const Request& request, const reading::Inputs& inputs,
                             const std::optional<reading::Inputs>& base_inputs) {
  Profile profile = reading::load(inputs, load_options(request));
  std::optional<Profile> base = base_inputs ? std::optional(load_base(*base_inputs, request)) : std::nullopt;
  std::vector<Profile> all;
  if (request.format->name != "html") {
    all.push_back(refine(std::move(profile), std::move(base), request));
    return all;
  }

  const std::vector<model::Metric> metrics =
      page_metrics(profile, request.metric.value_or(profile.metric()), base.has_value());
  for (const model::Metric& metric : metrics) {
    const bool is_last = &metric == &metrics.back();
    try {
      Profile one = reading::in_metric(take_or_copy(profile, is_last), metric, inputs);
      std::optional<Profile> other = take_or_copy(base, is_last);
      if (other && (!all.empty() || find_type(other->sample_types, metric) != nullptr)) weigh_by(*other, metric);
      all.push_back(refine(std::move(one), std::move(other), request));
    } catch (const Failure&) {
      // Only the metric that was asked for must have samples.
      if (all.empty()) throw;
    }
  }
  return all;
}

}  // namespace profrt::pipeline

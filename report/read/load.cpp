#include "report/read/load.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "report/model/describe.h"
#include "report/model/failure.h"
#include "report/model/sample_types.h"
#include "report/model/source_text.h"
#include "report/read/benchmarks.h"
#include "report/read/copies.h"
#include "report/read/import.h"
#include "report/read/merger.h"
#include "report/read/recording/live_processes.h"
#include "report/read/saved/saved.h"
#include "report/read/timeline.h"
#include "report/read/unseen_heap.h"
#include "report/text/numbers.h"

namespace profrt::reading {
namespace {

using model::Failure;
using model::Profile;
using model::Warning;

/// The kernel's coarsest tick, twice.
constexpr std::uint64_t sure_of_a_sample_ns = 20'000'000;

/// Moves a saved profile along the timeline and cuts it to the range.
void place(Profile& part, std::uint64_t start_ns, TimeRange range) {
  part.duration_ns += start_ns;
  for (model::Process& process : part.processes) process.start_ns += start_ns;
  for (model::HarnessResult& result : part.harness_results) result.end_ns += start_ns;
  // The counts are those of the whole run.
  if (range != TimeRange()) part.iteration_counts.clear();
  for (model::SourceFile& file : part.files) {
    if (file.modified_ns == 0) file.modified_ns = model::compiled_version(file.path, 0, part.started_unix_ns);
  }
  for (model::HeapPoint& point : part.heap_over_time) point.time_ns += start_ns;
  for (model::Sample& sample : part.samples) sample.time_ns += start_ns;
  for (model::HeapValues& values : part.heap_values) {
    if (are_only_totals(values)) continue;
    if (values.lifetime.born_ns != model::Lifetime::born_earlier) values.lifetime.born_ns += start_ns;
    values.lifetime.from_ns += start_ns;
    values.lifetime.until_ns += start_ns;
  }
  for (model::Sample& sample : part.samples) {
    if (sample.heap == none && !cut_to(range, sample, part.slice_ns)) sample.stack = none;
  }
  std::erase_if(part.samples, [](const model::Sample& sample) { return sample.stack == none; });
  if (range != TimeRange() && part.slice_ns > model::finest_slice_ns) {
    warn(part.warnings, {Warning::Kind::coarse_time_range, {text::duration(part.slice_ns)}});
  }
}

/// Removes the warning that is the cause, if one is.
std::string why_no_sample(Profile& profile, const Inputs& inputs) {
  const model::ProfileStats& stats = profile.stats();
  if (stats.dropped_samples > 0) {
    return "its file had no room for any.\n  Free some disk space, or raise the limit on file size, and record again.";
  }
  if (stats.paused_ns > 0) {
    return fmt::format(
        "recording was paused for {} of its CPU time.\n  Unset PROFRT_PAUSED, or have the program resume the "
        "recording.",
        text::duration(stats.paused_ns));
  }
  const std::vector<std::uint32_t> running = still_recording(inputs.recorded);
  const bool has_cause = std::ranges::any_of(profile.warnings, explains_missing_blocks) && is_heap(profile.metric());
  if (!running.empty() && !has_cause) {
    return fmt::format(
        "the run goes on in pid {}, and has done next to nothing so far.\n  Give it work, and report again.",
        fmt::join(running, ", "));
  }
  if (is_heap(profile.metric())) {
    const auto cause = std::ranges::find_if(profile.warnings, explains_missing_blocks);
    if (cause == profile.warnings.end())
      return "it allocated too little.\n  Set PROFRT_HEAP_BYTES=1 to record every allocation.";
    std::string sentence = to_text(*cause);
    profile.warnings.erase(cause);
    return sentence;
  }
  const std::uint64_t running_ns = stats.cpu_ns - std::min(stats.loading, stats.cpu_ns);
  const std::uint64_t period_ns = 1'000'000'000 / std::max(stats.requested_hz, 1U);
  if (running_ns > sure_of_a_sample_ns + 2 * period_ns) {
    return fmt::format(
        "it used {} of CPU time, but no timer signal reached it.\n"
        "  It may block signals, or the machine may be overloaded. Record for longer, or try another PROFRT_CLOCK.",
        text::duration(running_ns));
  }
  return fmt::format(
      "the run was too short, with {} of CPU time.\n"
      "  Give it more work or raise PROFRT_HZ. If it mostly waits, use PROFRT=wall.",
      text::duration(running_ns));
}

void require_a_sample(Profile& profile, const Inputs& inputs) {
  const auto is_empty = [](const model::SampleType& type) {
    return type.stats.samples == 0 && type.stats.sampled() == 0 && type.stats.waiting < sure_of_a_sample_ns;
  };
  if (!std::ranges::all_of(profile.sample_types, is_empty)) return;
  // A later chunk repeats the blocks that are live, and may have nothing else.
  const auto has_blocks = [&](const model::Sample& sample) {
    if (sample.heap == model::none) return false;
    const model::HeapValues& values = profile.heap_values[sample.heap];
    return values.lifetime.bytes != 0;
  };
  if (std::ranges::any_of(profile.samples, has_blocks)) return;
  // Every program takes a moment to load, which alone is not worth a report.
  const auto is_slow_to_load = [](const model::SampleType& type) { return type.stats.loading > sure_of_a_sample_ns; };
  if (std::ranges::any_of(profile.sample_types, is_slow_to_load)) {
    std::string cause = why_no_sample(profile, inputs);
    return warn(profile.warnings, {Warning::Kind::only_loading, {std::move(cause)}});
  }
  std::string message = fmt::format("no sample was taken of {}: {}", title(profile), why_no_sample(profile, inputs));
  for (const std::string& warning : to_text(profile.warnings)) message += fmt::format("\n  {}", warning);
  throw model::NoSample(message);
}

/// The first chunk's header, with the length of all.
Process whole_recording(std::span<const Chunk> chunks) {
  Process whole = *chunks.front().process;
  const Process& last = *chunks.back().process;
  whole.duration_ns = last.started_unix_ns + last.duration_ns - whole.started_unix_ns;
  return whole;
}

bool is_about_heap(const Warning& warning) {
  using enum Warning::Kind;
  return warning.kind == heap_unseen || warning.kind == heap_range_rounded || warning.kind == heap_has_only_totals;
}

/// A ring outlasts restarts, and those may change the modes.
void keep_those_with(model::Metric metric, std::vector<Process>& recorded) {
  const auto lacks = [&](const Process& process) { return std::ranges::count(process.metrics(), metric) == 0; };
  if (!std::ranges::all_of(recorded, lacks)) std::erase_if(recorded, lacks);
}

/// For each, the CPU time that an earlier image of its process shows.
std::vector<std::uint64_t> cpu_ns_shown_elsewhere(std::span<const Process> recorded) {
  std::map<std::uint32_t, std::vector<Process>> by_pid;
  for (const Process& process : recorded) by_pid[process.key.pid].push_back(process);
  std::vector<std::uint64_t> shown;
  for (const Process& process : recorded)
    shown.push_back(process.cpu_ns_before_start == 0 ? 0 : cpu_ns_in_earlier_images(process, by_pid[process.key.pid]));
  return shown;
}

}  // namespace

Profile load(const Inputs& inputs, const Options& options) {
  std::vector<Warning> warnings = inputs.warnings;
  std::string last_error = "there is no profile to read.";
  const auto pass_over = [&](const std::exception& error) {
    last_error = error.what();
    warnings.push_back({Warning::Kind::file_unreadable, {last_error}});
  };

  std::vector<Process> recorded = inputs.recorded;
  if (inputs.extent && options.metric) keep_those_with(*options.metric, recorded);
  std::vector<SavedPart> saved_parts;
  for (const std::filesystem::path& file : inputs.saved) {
    try {
      saved_parts.push_back({file, read_saved(file)});
    } catch (const Failure& error) {
      pass_over(error);
    }
  }
  drop_saved_copies(recorded, saved_parts, warnings);
  std::vector<Span> spans;
  spans.reserve(recorded.size() + saved_parts.size());
  for (const Process& process : recorded) spans.push_back({process.started_unix_ns, process.duration_ns});
  for (const SavedPart& part : saved_parts) spans.push_back({part.profile.started_unix_ns, part.profile.duration_ns});
  const Timeline timeline = lay_out(spans, options.period, inputs.extent);
  if (spans.empty() && inputs.extent) throw model::NoSample(timeline.miss);
  const std::vector<std::uint64_t>& starts = timeline.starts;
  const std::vector<std::uint64_t> shown_elsewhere = cpu_ns_shown_elsewhere(recorded);

  Profile profile;
  Merger merger(profile, options.timeline ? model::finest_slice_ns : model::endless_slice_ns, options.all_metrics);
  Store store;
  Symbolicator symbolicator(merger.builder(), store, options.symbols, options.addresses, options.on_progress);
  TimingLoader timings(store, options.libtest_output);
  HeapEnds heap_ends;
  for (const std::vector<std::size_t>& group : group_chunks(recorded)) {
    std::vector<Chunk> chunks;
    chunks.reserve(group.size());
    for (const std::size_t i : group)
      chunks.push_back({&recorded[i], {shown_elsewhere[i], starts[i], starts[group.front()]}});
    const std::size_t chunks_before = heap_ends.size();
    try {
      Profile part = import_recording(chunks, options, timeline.range, symbolicator, merger.builder(), heap_ends);
      if (part.processes.empty()) continue;
      timings.add(whole_recording(chunks), chunks.front().options.start_ns, profile, part);
      merger.add(std::move(part));
    } catch (const ReadError& error) {
      heap_ends.keep_first(chunks_before);
      pass_over(error);
    }
  }
  profile.duration_ns = std::max(profile.duration_ns, timeline.least_duration_ns);
  merger.add_heap(heap_ends.finish(profile, inputs.extent.has_value()), profile.duration_ns);
  const bool are_names_kept = store.save();
  for (std::size_t i = 0; i < saved_parts.size(); ++i) {
    Profile& part = saved_parts[i].profile;
    place(part, starts[recorded.size() + i], timeline.range);
    if (!options.all_metrics) weigh_by(part, options.metric.value_or(part.metric()));
    if (!options.addresses) {
      for (model::Frame& frame : part.frames) frame.location = none;
    }
    adopt_tables(merger.builder(), part);
    merger.add(std::move(part));
  }
  merger.finish();

  if (profile.processes.empty()) throw Failure(last_error);
  require_a_sample(profile, inputs);
  limit_heap(profile, timeline.range);
  if (profile.samples.empty() && !options.may_be_empty) throw model::NoSample(timeline.miss);
  if (profile.samples.empty()) warnings.push_back({Warning::Kind::nothing_matches, {timeline.miss}});
  profile.range = timeline.range;
  profile.follows_calendar = timeline.follows_calendar;
  profile.filters.insert(profile.filters.end(), timeline.filters.begin(), timeline.filters.end());
  find_heap_peak(profile);
  if (profile.metric() == model::Metric::peak_bytes && profile.processes.size() > 1 &&
      std::ranges::any_of(profile.heap_values, model::are_only_totals))
    warnings.push_back({Warning::Kind::heap_has_only_totals});
  std::ranges::move(symbolicator.warnings(), std::back_inserter(warnings));
  if (!are_names_kept) warnings.push_back({Warning::Kind::names_not_kept});
  for (Warning& warning : warnings) warn(profile.warnings, std::move(warning));
  return profile;
}

Profile in_metric(Profile profile, model::Metric metric, const Inputs& inputs) {
  weigh_by(profile, metric);
  require_a_sample(profile, inputs);
  if (profile.samples.empty()) throw model::NoSample(fmt::format("the time range has no {}.", describe(metric)));
  const auto is_of_other_mode = [&](const Warning& warning) {
    return warning.kind == Warning::Kind::mode_not_shared || (!is_heap(metric) && is_about_heap(warning));
  };
  std::erase_if(profile.warnings, is_of_other_mode);
  return profile;
}

std::vector<Warning> keep_names(const Inputs& inputs, const Options& options) {
  std::vector<Warning> warnings = inputs.warnings;
  Profile tables;
  model::Builder builder(tables);
  Store store;
  Symbolicator symbolicator(builder, store, options.symbols, false, options.on_progress);
  TimingLoader timings(store, options.libtest_output);
  for (const Process& process : inputs.recorded) {
    try {
      static_cast<void>(symbolicator.name(read_recording(process.file, {}, [](const Sample&) {})));
      Profile unused;
      timings.add(process, 0, tables, unused);
    } catch (const ReadError& error) {
      warnings.push_back({Warning::Kind::file_unreadable, {error.what()}});
    }
  }
  if (!store.save()) warnings.push_back({Warning::Kind::names_not_kept});
  return warnings;
}

}  // namespace profrt::reading

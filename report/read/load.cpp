#include "report/read/load.h"

#include <fmt/format.h>

#include <algorithm>

#include "format/diagnostic.h"
#include "report/model/describe.h"
#include "report/model/failure.h"
#include "report/model/source_text.h"
#include "report/read/benchmarks.h"
#include "report/read/import.h"
#include "report/read/merger.h"
#include "report/read/saved/saved.h"
#include "report/text/numbers.h"

namespace profrt::reading {
namespace {

using model::Failure;
using model::Profile;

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
  std::erase_if(part.samples, [&](const model::Sample& sample) { return !range.contains(sample.time_ns); });
  if (range != TimeRange() && part.slice_ns > model::finest_slice_ns) {
    warn(part, fmt::format("the saved profile keeps time in slices of {}, and the time range is no finer than that.",
                           text::duration(part.slice_ns)));
  }
}

std::string why_no_sample(const Profile& profile) {
  const model::ProfileStats& stats = profile.stats;
  if (stats.dropped_samples > 0) {
    return "its file had no room for any.\n  Free some disk space, or raise the limit on file size, and record again.";
  }
  if (stats.paused_ns > 0) {
    return fmt::format(
        "recording was paused for {} of its CPU time.\n  Unset PROFRT_PAUSED, or have the program resume the "
        "recording.",
        text::duration(stats.paused_ns));
  }
  if (is_heap(profile.metric)) {
    const std::string_view not_hooked = text_of(format::Diagnostic::malloc_not_hooked);
    if (std::ranges::count(profile.warnings, not_hooked) > 0) return std::string(not_hooked);
    return "it allocated too little.\n  Set PROFRT_HEAP_BYTES=1 to record every allocation.";
  }
  // The kernel's coarsest tick, twice.
  constexpr std::uint64_t sure_of_a_sample_ns = 20'000'000;
  const std::uint64_t period_ns = 1'000'000'000 / std::max(stats.requested_hz, 1U);
  if (stats.cpu_ns > sure_of_a_sample_ns + 2 * period_ns) {
    return fmt::format(
        "it used {} of CPU time, but no timer signal reached it.\n"
        "  It may block signals, or have spent that time loading. Try another PROFRT_CLOCK.",
        text::duration(stats.cpu_ns));
  }
  return fmt::format(
      "the run was too short, with {} of CPU time.\n"
      "  Give it more work or raise PROFRT_HZ. If it mostly waits, use PROFRT=wall.",
      text::duration(stats.cpu_ns));
}

}  // namespace

Profile load(const Inputs& inputs, const Options& options) {
  std::vector<std::string> problems = inputs.problems;
  std::vector<Span> spans;
  spans.reserve(inputs.recorded.size() + inputs.saved.size());
  for (const Process& process : inputs.recorded) spans.push_back({process.started_unix_ns, process.duration_ns});
  std::vector<Profile> saved_parts;
  for (const std::filesystem::path& file : inputs.saved) {
    try {
      saved_parts.push_back(read_saved(file));
      spans.push_back({saved_parts.back().started_unix_ns, saved_parts.back().duration_ns});
    } catch (const Failure& problem) {
      problems.emplace_back(problem.what());
    }
  }
  const std::vector<std::uint64_t> starts = lay_out(spans);
  auto start = starts.begin() + std::ssize(inputs.recorded);

  Profile profile;
  Merger merger(profile, options.timeline ? model::finest_slice_ns : model::endless_slice_ns);
  Store store;
  Symbolicator symbolicator(merger.builder(), store, options.symbols, options.on_progress);
  TimingLoader timings(store, options.libtest_output);
  for (const std::vector<std::size_t>& group : group_chunks(inputs.recorded)) {
    try {
      std::vector<Chunk> chunks;
      for (const std::size_t i : group) {
        const Process& process = inputs.recorded[i];
        chunks.push_back({&process, starts[i], {cpu_ns_in_earlier_images(process, inputs.recorded)}});
      }
      Profile part = import_recording(chunks, options, symbolicator, merger.builder());
      Process whole = *chunks.front().process;
      whole.duration_ns =
          chunks.back().process->started_unix_ns + chunks.back().process->duration_ns - whole.started_unix_ns;
      timings.add(whole, chunks.front().start_ns, profile, part);
      merger.add(std::move(part));
    } catch (const ReadError& problem) {
      problems.emplace_back(problem.what());
    }
  }
  const std::optional<std::string> not_kept = store.save();
  for (Profile& part : saved_parts) {
    place(part, *start++, options.range);
    adopt_tables(merger.builder(), part);
    merger.add(std::move(part));
  }
  merger.finish();

  if (profile.processes.empty()) throw Failure(problems.empty() ? "there is no profile to read." : problems.back());
  if (profile.stats.samples == 0 && profile.stats.total == profile.stats.unsampled + profile.stats.loading) {
    const std::string cause = why_no_sample(profile);
    std::string message = fmt::format("no sample was taken of {}: {}", title(profile), cause);
    for (const std::string& warning : profile.warnings) {
      if (warning != cause) message += fmt::format("\n  {}", warning);
    }
    throw Failure(message);
  }
  for (const std::string& warning : problems) warn(profile, warning);
  for (const std::string& warning : symbolicator.warnings()) warn(profile, warning);
  if (not_kept) warn(profile, *not_kept);
  return profile;
}

std::vector<std::string> keep_names(const Inputs& inputs, const Options& options) {
  std::vector<std::string> warnings = inputs.problems;
  Profile tables;
  model::Builder builder(tables);
  Store store;
  Symbolicator symbolicator(builder, store, options.symbols, options.on_progress);
  TimingLoader timings(store, options.libtest_output);
  for (const Process& process : inputs.recorded) {
    try {
      static_cast<void>(symbolicator.name(read_recording(process.file, {}, [](const Sample&) {})));
      Profile unused;
      timings.add(process, 0, tables, unused);
    } catch (const ReadError& problem) {
      warnings.emplace_back(problem.what());
    }
  }
  if (const std::optional<std::string> not_kept = store.save()) warnings.push_back(*not_kept);
  return warnings;
}

}  // namespace profrt::reading

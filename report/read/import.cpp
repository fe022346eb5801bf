#include "report/read/import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "report/model/sample_types.h"
#include "report/model/slicer.h"
#include "report/model/title.h"
#include "report/read/expand_stacks.h"
#include "report/read/timeline.h"
#include "report/read/unseen_heap.h"
#include "report/text/printable.h"

namespace profrt::reading {
namespace {

using model::Id;
using model::Metric;

/// By number, tid and name. The chunks of a recording share them.
using KnownThreads = std::map<std::tuple<std::uint32_t, std::uint32_t, std::string>, Id>;

/// Makes samples that refer to a recording's tables refer to the builder's, and to the part's threads and heap values.
/// The recording's stacks are used up.
void translate(std::vector<Sample>& samples, Recording& recording, Symbolicator& symbolicator, model::Builder& builder,
               KnownThreads& known_threads, model::Profile& part) {
  const std::vector<Symbolicator::Chain> chains = symbolicator.name(recording);
  expand_stacks(std::move(recording.stacks), chains, samples, builder);

  std::vector<Id> regions;
  regions.reserve(recording.regions.size());
  for (const model::Region& region : recording.regions) {
    regions.push_back(builder.region(region.parent == none ? none : regions[region.parent], region.name));
  }

  std::vector<Id> threads;
  for (const Thread& thread : recording.threads) {
    const std::string name = text::printable(thread.name);
    const auto [entry, is_new] = known_threads.try_emplace({thread.number, thread.tid, name}, part.threads.size());
    if (is_new) part.threads.push_back({0, thread.tid, name});
    threads.push_back(entry->second);
  }

  std::vector<Id> labels(recording.labels.size(), none);
  for (Sample& sample : samples) {
    sample.thread = threads[sample.thread];
    if (sample.region != none) sample.region = regions[sample.region];
    if (sample.heap != none) {
      part.heap_values.push_back(recording.heap_values[std::exchange(sample.heap, part.heap_values.size())]);
      sample.time_ns = std::min(sample.time_ns, part.heap_values.back().lifetime.born_ns);
    }
    if (sample.labels == none) continue;
    if (labels[sample.labels] == none) labels[sample.labels] = builder.labels(recording.labels, sample.labels);
    sample.labels = labels[sample.labels];
  }
}

/// A program can overwrite its arguments with a title, which may hold a password. So the name comes from what `first`,
/// the earliest record, has for the first argument. A title can be older than that too, as in a forked child, so where
/// in doubt something else has to bear the name out.
std::string name_of(const Process& first, const Recording& recording) {
  if (first.command.empty()) return first.file.stem().string();
  const std::string& program = first.command.front();
  std::string name(text::base_name(program));
  // The kernel names a thread after the file that was run, and cuts that short.
  constexpr std::size_t longest_thread_name = 15;
  const auto bears_name = [&](const Thread& thread) { return thread.name == name.substr(0, longest_thread_name); };
  const bool is_from_start = !first.forked && first.chunk == 0;
  if (!model::may_be_title(program) && (is_from_start || std::ranges::any_of(recording.threads, bears_name)))
    return name;
  if (std::error_code error; std::filesystem::exists(program, error)) return name;
  const auto main = std::ranges::find_if(recording.modules, &symbolize::ModuleIdentity::is_main_program);
  return main != recording.modules.end() ? std::string(text::base_name(main->path)) : model::program_in_title(program);
}

void describe_process(const Process& first, const Recording& recording, std::uint64_t start_ns, model::Profile& part) {
  const Process& process = recording.process;
  const std::string program = process.command.empty() ? process.file.stem().string() : process.command.front();
  std::string command = process.command.empty() ? program : fmt::format("{}", fmt::join(process.command, " "));
  // A title is padded to the length of what it replaced.
  command.resize(command.find_last_not_of(' ') + 1);
  part.duration_ns = std::max(part.duration_ns, start_ns + process.duration_ns);
  for (const auto [time_ns, live_bytes] : recording.heap_over_time) {
    part.heap_over_time.push_back({start_ns + time_ns, live_bytes});
    part.duration_ns = std::max(part.duration_ns, start_ns + time_ns);
  }
  if (part.processes.empty()) {
    part.started_unix_ns = process.started_unix_ns;
    part.processes.push_back({.pid = process.key.pid,
                              .start_ns = start_ns,
                              .started_unix_ns = process.started_unix_ns,
                              .run_id = process.run_id});
  }
  // In version 1 a worker has the title of its parent.
  part.processes.front().name =
      text::printable(name_of(first, recording)) + (process.version >= 2 ? model::role_in_title(command) : "");
  part.processes.front().command = text::printable(command);
  part.processes.front().duration_ns = part.duration_ns - part.processes.front().start_ns;
  part.warnings.insert(part.warnings.end(), recording.warnings.begin(), recording.warnings.end());
}

/// Nothing if its ring has removed it since it was listed.
std::optional<Recording> read_chunk(const Chunk& chunk, std::int64_t owed_cpu_ns,
                                    const std::function<void(const Sample&)>& on_sample) {
  ReadOptions options = chunk.options;
  options.owed_cpu_ns = owed_cpu_ns;
  try {
    Recording recording = read_recording(chunk.process->file, options, on_sample);
    recording.process.runs_until_unix_ns = chunk.process->runs_until_unix_ns;
    return recording;
  } catch (const ReadError&) {
    if (std::error_code error; chunk.process->keep_ns == 0 || exists(chunk.process->file, error)) throw;
    return std::nullopt;
  }
}

void add_iterations(const Recording& recording, model::Profile& part) {
  using Kind = model::HarnessResult::Kind;
  for (Id id = 0; id < recording.regions.size(); ++id) {
    const auto [entries, declared] = recording.region_counts[id];
    if (entries == 0 && declared == 0) continue;
    part.harness_results.push_back({.kind = declared != 0 ? Kind::declared : Kind::entries,
                                    .name = text::printable(recording.regions[id].name),
                                    .iterations = declared != 0 ? declared : entries});
  }
}

}  // namespace

model::Profile import_recording(std::span<const Chunk> chunks, const Options& options, TimeRange range,
                                Symbolicator& symbolicator, model::Builder& builder, HeapEnds& heap_ends) {
  model::Profile part;
  part.sample_types.clear();
  for (const Metric metric : chunks.front().process->metrics()) part.sample_types.push_back({metric});
  if (!options.all_metrics) weigh_by(part, options.metric.value_or(part.metric()));
  std::vector<Metric> metrics(part.sample_types.size());
  std::ranges::transform(part.sample_types, metrics.begin(), &model::SampleType::metric);

  KnownThreads known_threads;
  std::int64_t owed_cpu_ns = 0;
  for (const Chunk& chunk : chunks) {
    options.on_progress(fmt::format("reading {}", chunk.process->file.filename().string()));
    model::Slicer slicer(options.timeline ? model::finest_slice_ns : model::endless_slice_ns);
    const auto add = [&](Sample sample) {
      sample.time_ns += chunk.options.start_ns;
      part.duration_ns = std::max(part.duration_ns, sample.time_ns);
      const auto is_in = [&](Metric metric) { return has_value(sample, metric); };
      // A block that was allocated before the range may be live in it.
      if (std::ranges::any_of(metrics, is_in) && (sample.heap != none || cut_to(range, sample, model::finest_slice_ns)))
        slicer.add(sample);
    };
    std::optional<Recording> read = read_chunk(chunk, owed_cpu_ns, add);
    if (!read) continue;
    Recording& recording = *read;
    owed_cpu_ns = recording.owed_cpu_ns;
    for (model::SampleType& sum : part.sample_types) {
      if (const auto* type = find_type(recording.sample_types, sum.metric)) add_stats(sum.stats, type->stats);
    }
    describe_process(*chunks.front().process, recording, chunk.options.start_ns, part);
    // The counts are those of the whole run.
    if (range == TimeRange()) add_iterations(recording, part);
    if (auto warning = std::ranges::any_of(metrics, model::is_heap) ? find_unseen_heap(recording) : std::nullopt)
      part.warnings.push_back(std::move(*warning));

    std::vector<Sample> samples = slicer.take();
    part.slice_ns = std::max(part.slice_ns, slicer.slice_ns());
    const std::size_t earlier_values = part.heap_values.size();
    translate(samples, recording, symbolicator, builder, known_threads, part);
    heap_ends.add(recording, chunk.options.start_ns, builder.profile().heap_values.size() + earlier_values,
                  part.heap_values.size() - earlier_values);
    if (part.samples.empty()) {
      part.samples = std::move(samples);
    } else {
      part.samples.insert(part.samples.end(), samples.begin(), samples.end());
    }
  }
  keep_sample_types(part, metrics);
  return part;
}

}  // namespace profrt::reading

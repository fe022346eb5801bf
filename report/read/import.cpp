#include "report/read/import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "report/model/slicer.h"
#include "report/read/merger.h"
#include "report/text/printable.h"

namespace profrt::reading {
namespace {

using model::Id;
using model::Metric;

/// The metric that the recording's weights are in, when `wanted` is asked of it.
Metric metric_to_read(const Process& process, std::optional<Metric> wanted) {
  if (wanted == Metric::cpu_time && process.has_time()) return *wanted;
  if (wanted == Metric::wall_time && process.has(Mode::wall)) return *wanted;
  if ((wanted && is_heap(*wanted) && process.has(Mode::heap)) || process.mode == Mode::heap) return Metric::alloc_bytes;
  return process.mode == Mode::wall ? Metric::wall_time : Metric::cpu_time;
}

/// Counts all samples, also those outside the time range.
class Tally {
 public:
  void add(const Sample& sample) {
    if (sample.stack >= weights_.size()) weights_.resize(std::size_t{sample.stack} + 1);
    weights_[sample.stack] += sample.weight;
    stats_.total += sample.weight;
    stats_.samples += sample.count;
    if (!sample.waiting) return;
    stats_.waiting += sample.weight;
    stats_.waiting_samples += sample.count;
  }

  model::ProfileStats finish(const Recording& recording, Metric metric) {
    for (std::size_t id = weights_.size(); id-- > 0;) {
      const auto [parent, frame] = recording.stacks[id];
      if (parent != none) {
        weights_[parent] += weights_[id];
      } else if (recording.frames[frame].kind == FrameKind::incomplete) {
        stats_.incomplete += weights_[id];
      } else if (recording.frames[frame].kind == FrameKind::unsampled) {
        stats_.unsampled += weights_[id];
      } else if (recording.frames[frame].kind == FrameKind::loading) {
        stats_.loading += weights_[id];
      }
    }
    const Process& process = recording.process;
    if (process.clock != Clock::none) stats_.clock = process.clock == Clock::perf ? "perf" : "posix";
    stats_.requested_hz = process.requested_hz;
    stats_.heap_sample_bytes = is_heap(metric) ? process.heap_sample_bytes * process.thinning : 0;
    stats_.thinning = process.thinning;
    weights_ = std::vector<std::uint64_t>();
    stats_.dropped_samples = process.dropped_samples;
    stats_.cpu_ns = process.cpu_ns;
    stats_.paused_ns = process.paused_ns;
    stats_.overhead_ns = process.overhead_ns;
    return stats_;
  }

 private:
  model::ProfileStats stats_;
  std::vector<std::uint64_t> weights_;  ///< By stack.
};

/// By number, tid and name. The chunks of a recording share them.
using KnownThreads = std::map<std::tuple<std::uint32_t, std::uint32_t, std::string>, Id>;

/// Makes samples that refer to a recording's tables refer to the builder's, and to the part's threads.
void translate(std::vector<model::Sample>& samples, const Recording& recording, Symbolicator& symbolicator,
               model::Builder& builder, KnownThreads& known_threads, model::Profile& part) {
  const std::vector<Symbolicator::Chain> chains = symbolicator.name(recording);
  std::vector<Id> stacks;
  stacks.reserve(recording.stacks.size());
  for (const auto [parent, frame] : recording.stacks) {
    Id stack = parent == none ? none : stacks[parent];
    for (const Id link : chains[frame]) stack = builder.stack(stack, link);
    stacks.push_back(stack);
  }

  std::vector<Id> regions;
  regions.reserve(recording.regions.size());
  for (const Region& region : recording.regions) {
    regions.push_back(builder.region(region.parent == none ? none : regions[region.parent], region.name));
  }

  std::vector<Id> threads;
  for (const Thread& thread : recording.threads) {
    const std::string name = text::printable(thread.name);
    const auto [entry, is_new] = known_threads.try_emplace({thread.number, thread.tid, name}, part.threads.size());
    if (is_new) part.threads.push_back({0, thread.tid, name});
    threads.push_back(entry->second);
  }

  for (model::Sample& sample : samples) {
    sample.stack = stacks[sample.stack];
    sample.thread = threads[sample.thread];
    if (sample.region != none) sample.region = regions[sample.region];
  }
}

/// A server that sets its title, as nginx does, has its whole command line in its first argument. So where that has a
/// space, the name is that of the file.
std::string_view name_of(std::string_view program, const Recording& recording) {
  const auto main = std::ranges::find_if(recording.modules, &symbolize::ModuleIdentity::is_main_program);
  if (program.find(' ') == std::string_view::npos || main == recording.modules.end()) return text::base_name(program);
  std::error_code error;
  return text::base_name(std::filesystem::exists(program, error) ? program : std::string_view(main->path));
}

void describe_process(const Recording& recording, std::uint64_t start_ns, model::Profile& part) {
  const Process& process = recording.process;
  const std::string program = process.command.empty() ? process.file.stem().string() : process.command.front();
  const std::string command = process.command.empty() ? program : fmt::format("{}", fmt::join(process.command, " "));
  part.duration_ns = std::max(part.duration_ns, start_ns + process.duration_ns);
  for (const auto [time_ns, live_bytes] : recording.heap_over_time) {
    part.heap_over_time.push_back({start_ns + time_ns, live_bytes});
    part.duration_ns = std::max(part.duration_ns, start_ns + time_ns);
  }
  if (part.processes.empty()) {
    part.started_unix_ns = process.started_unix_ns;
    part.processes.push_back({.pid = process.key.pid,
                              .name = text::printable(name_of(program, recording)),
                              .command = text::printable(command),
                              .start_ns = start_ns});
  }
  part.processes.front().duration_ns = part.duration_ns - part.processes.front().start_ns;
  part.warnings.insert(part.warnings.end(), recording.warnings.begin(), recording.warnings.end());
}

void add_iterations(const Recording& recording, model::Profile& part) {
  using Kind = model::HarnessResult::Kind;
  for (const Region& region : recording.regions) {
    const std::uint64_t iterations = region.iterations != 0 ? region.iterations : region.entries;
    if (iterations != 0)
      part.harness_results.push_back({.kind = region.iterations != 0 ? Kind::declared : Kind::entries,
                                      .name = text::printable(region.name),
                                      .iterations = iterations});
  }
}

}  // namespace

model::Profile import_recording(std::span<const Chunk> chunks, const Options& options, Symbolicator& symbolicator,
                                model::Builder& builder) {
  model::Profile part;
  part.metric = metric_to_read(*chunks.front().process, options.metric);
  KnownThreads known_threads;
  std::uint64_t highest_peak = 0;
  for (const auto& [process, start_ns, read_options] : chunks) {
    options.on_progress(fmt::format("reading {}", process->file.filename().string()));
    Tally tally;
    std::uint64_t peak = 0;
    model::Slicer slicer(options.timeline ? model::finest_slice_ns : model::endless_slice_ns);
    const Recording recording = read_recording(process->file, read_options, [&](const Sample& sample) {
      if (sample.heap.has_value() != is_heap(part.metric) || (sample.waiting && part.metric == Metric::cpu_time))
        return;
      const std::uint64_t time_ns = start_ns + sample.time_ns;
      tally.add(sample);
      if (sample.heap) peak += sample.heap->peak_bytes;
      part.duration_ns = std::max(part.duration_ns, time_ns);
      if (!options.range.contains(time_ns)) return;
      const auto add = [&](Metric metric, std::uint64_t weight) {
        if (weight != 0 || !sample.heap)
          slicer.add(
              {sample.stack, sample.thread, sample.region, metric, sample.waiting, time_ns, weight, sample.count});
      };
      add(part.metric, sample.weight);
      if (!sample.heap) return;
      add(Metric::alloc_count, sample.heap->alloc_count);
      if (process == chunks.back().process) add(Metric::live_bytes, sample.heap->live_bytes);
      add(Metric::peak_bytes, sample.heap->peak_bytes);
    });
    add_stats(part.stats, tally.finish(recording, part.metric));
    describe_process(recording, start_ns, part);
    // The counts are those of the whole run.
    if (options.range == TimeRange()) add_iterations(recording, part);

    std::vector<model::Sample> samples = slicer.take();
    std::erase_if(peak > highest_peak ? part.samples : samples,
                  [](const model::Sample& sample) { return sample.metric == Metric::peak_bytes; });
    highest_peak = std::max(highest_peak, peak);
    part.slice_ns = std::max(part.slice_ns, slicer.slice_ns());
    translate(samples, recording, symbolicator, builder, known_threads, part);
    if (part.samples.empty()) {
      part.samples = std::move(samples);
    } else {
      part.samples.insert(part.samples.end(), samples.begin(), samples.end());
    }
  }
  if (!is_heap(part.metric)) part.heap_over_time.clear();
  return part;
}

}  // namespace profrt::reading

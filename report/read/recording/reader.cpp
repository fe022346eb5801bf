#include "report/read/recording/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "format/diagnostic.h"
#include "format/ring.h"
#include "report/read/recording/aliasing/kernel_time.h"
#include "report/read/recording/context_frames.h"
#include "report/read/recording/heap.h"
#include "report/read/recording/record_file.h"
#include "report/read/recording/tally.h"
#include "report/read/recording/weights.h"

namespace profrt::reading {
namespace {

using format::RecordKind;
using format::Total;

std::vector<std::string> split_words(std::string_view rest) {
  std::vector<std::string> words;
  while (!rest.empty()) {
    words.emplace_back(rest.substr(0, rest.find('\0')));
    rest.remove_prefix(std::min(rest.size(), words.back().size() + 1));
  }
  return words;
}

void read_process_record(Fields fields, Process& process) {
  process.mode = static_cast<Mode>(fields.number(static_cast<std::uint8_t>(Mode::heap)));
  process.requested_hz = fields.id();
  process.tick_ns = fields.number();
  process.heap_sample_bytes = fields.number();
  process.run_id = fields.number();
  process.started_unix_ns = fields.number();
  process.forked = fields.number() != 0;
  process.cpu_ns_before_start = fields.nanoseconds();
  for (std::uint64_t generation = 0, count = fields.number(); generation < count; ++generation) {
    ProcessKey& key = generation == 0 ? process.key : process.ancestors.emplace_back();
    key.pid = fields.id();
    key.start_ticks = fields.number();
  }
  process.command = split_words(fields.text());
  if (!fields.is_at_end()) process.cpu_ns_left_out = fields.nanoseconds();
  process.modes = set_of(process.mode) | static_cast<format::ModeSet>(fields.number_or_zero(UINT32_MAX));
  process.recording_id = fields.number_or_zero();
  process.chunk = fields.number_or_zero();
  process.keep_ns = fields.number_or_zero();
  process.began_unix_ns = fields.number_or_zero();
  process.was_asked_for = fields.number_or_zero() != 0;
}

aliasing::Context common_context(Tables& tables, const std::set<aliasing::Context>& contexts) {
  aliasing::Context common = contexts.empty() ? aliasing::Context() : *contexts.begin();
  for (const auto [region, labels] : contexts)
    common = {tables.common_region(common.region, region), tables.common_labels(common.labels, labels)};
  return common;
}

void add_warnings(const RecordFile& file, bool has_lost_records, Recording& recording) {
  using model::Warning;
  const std::string path = recording.process.file.string();
  if (file.missing_bytes() != 0)
    recording.warnings.push_back({Warning::Kind::file_cut_short, {path, std::to_string(file.missing_bytes())}});
  if (file.damaged_bytes() != 0 || has_lost_records || file.has_damaged_totals())
    recording.warnings.push_back({Warning::Kind::file_damaged, {path}});
  for (unsigned number = 0; number < static_cast<unsigned>(format::Diagnostic::count); ++number) {
    if ((file.total(Total::diagnostics) >> number & 1) != 0)
      recording.warnings.push_back(Warning::of_runtime(static_cast<format::Diagnostic>(number)));
  }
}

/// A ring keeps copies of its modules' files. Of those with one build id, the largest has been stripped least.
void point_at_copies(Recording& recording) {
  namespace fs = std::filesystem;
  std::multimap<std::uintmax_t, fs::path, std::greater<>> by_size;
  std::error_code gone;
  for (fs::directory_iterator entry(recording.process.file.parent_path() / format::ring::binaries_folder, gone), end;
       entry != end; entry.increment(gone))
    by_size.emplace(entry->file_size(gone), entry->path());
  for (symbolize::ModuleIdentity& module : recording.modules) {
    std::string name = module.build_id.empty() ? fmt::format("{:x}", module.fingerprint) : "";
    for (const unsigned char byte : module.build_id) name += fmt::format("{:02x}", byte);
    for (const auto& [size, copy] : by_size) {
      if (copy.filename().native().starts_with(name + '-')) module.copies.push_back(copy);
    }
  }
}

bool is_work(RecordKind kind) { return kind == RecordKind::sample || kind == RecordKind::heap_epoch; }

}  // namespace

std::vector<model::Metric> Process::metrics() const {
  using enum model::Metric;
  std::vector<model::Metric> all;
  if (has_time()) all.push_back(cpu_time);
  if (has(Mode::wall)) all.insert(mode == Mode::wall ? all.begin() : all.end(), wall_time);
  if (has(Mode::heap))
    all.insert(mode == Mode::heap ? all.begin() : all.end(),
               {alloc_bytes, alloc_count, live_bytes, peak_bytes, growth_bytes});
  return all;
}

Process read_process(const std::filesystem::path& path) {
  RecordFile file(path);
  Process process;
  process.file = path;
  process.version = file.version();
  process.used_bytes = file.size();
  process.thinning = std::max<std::uint64_t>(file.total(Total::thinning), 1);
  const std::uint64_t flags = file.total(Total::flags);
  process.exited = (flags & format::exited) != 0;
  process.has_live_heap = (flags & format::has_live_heap) != 0;
  process.clock = (flags & format::used_perf_clock) != 0    ? Clock::perf
                  : (flags & format::used_posix_clock) != 0 ? Clock::posix
                                                            : Clock::unused;
  process.duration_ns = file.total(Total::duration_ns);
  const std::uint64_t own_thread_ns = file.total(Total::own_thread_cpu_ns);
  process.cpu_ns = std::max(file.total(Total::cpu_ns), own_thread_ns) - own_thread_ns;
  process.paused_ns = file.total(Total::paused_ns);
  process.overhead_ns = file.total(Total::overhead_ns) + own_thread_ns;
  process.dropped_samples = file.total(Total::dropped_samples);
  process.peak_held_bytes = file.total(Total::peak_held_bytes);
  // In case the first record is damaged.
  if (file.total(Total::heap_peak_number) != 0) process.mode = Mode::heap;
  process.modes = set_of(process.mode);

  try {
    if (const auto first = file.next(); first && first->kind == RecordKind::process)
      read_process_record(Fields(first->content), process);
  } catch (const MalformedRecord&) {
    process.ancestors.clear();
  }
  return process;
}

Recording read_recording(const std::filesystem::path& path, const ReadOptions& options, const SampleSink& on_sample) {
  Recording recording;
  recording.process = read_process(path);
  const bool has_time = recording.process.has_time();
  // Its process was killed, or is being read, in the middle of repeating its blocks. The chunk before has them all.
  const bool lacks_blocks = recording.process.keep_ns != 0 && !recording.process.has_live_heap;
  const bool has_heap = recording.process.has(Mode::heap) && !lacks_blocks;
  RecordFile file(path);
  Tables tables(recording);
  SampleDecoder samples(tables);
  Tally tally(recording);
  ContextFrames context_frames(recording, tables);
  const SampleSink emit = [&](const Sample& sample) {
    tally.add(sample);
    on_sample(context_frames.apply(sample));
  };
  Weights weights(tables, emit);
  aliasing::KernelTime kernel_time(
      recording.process.tick_ns, recording.stacks, std::bind_front(&Tables::unplaced_stack, &tables),
      [&](const std::set<aliasing::Context>& contexts) { return common_context(tables, contexts); },
      [&](const Sample& sample) { weights.add({sample}); });
  HeapDecoder heap(tables, samples, options, emit);
  // A server may set a last title as it shuts down, so the one under which it did most work counts.
  std::optional<std::string> new_title;
  std::uint64_t records_under_title = 0;
  std::uint64_t most_records_under_a_title = 0;

  const auto read = [&](const Record& record) {
    Fields fields(record.content);
    switch (record.kind) {
      case RecordKind::module:
        return tables.read_module(fields);
      case RecordKind::module_functions:
        return tables.read_module_functions(fields);
      case RecordKind::thread_name:
        return tables.read_thread_name(fields);
      case RecordKind::region:
        return tables.read_region(fields);
      case RecordKind::command:
        new_title = fields.text();
        records_under_title = 0;
        return;
      case RecordKind::label:
        return tables.read_label(fields);
      case RecordKind::iterations:
        return tables.read_iterations(fields);
      case RecordKind::function:
        return tables.read_function(fields);
      case RecordKind::generated_code:
        return tables.read_generated_code(fields);
      case RecordKind::thread:
        return samples.read_thread(fields);
      case RecordKind::sample:
        if (has_time) {
          const RawSample raw = samples.read_sample(fields);
          raw.is_first ? weights.add(raw) : kernel_time.add(raw.sample, raw.flags);
        }
        return;
      case RecordKind::remainder:
        return weights.read_remainder(fields);
      case RecordKind::heap_frame:
        return heap.read_frame(fields);
      case RecordKind::heap_site:
        return heap.read_site(fields);
      case RecordKind::heap_epoch:
        recording.has_heap_epochs = !lacks_blocks;
        recording.process.duration_ns = std::max(recording.process.duration_ns, heap.read_epoch(record));
        return;
      case RecordKind::heap_change:
        if (has_heap) heap.read_change(record);
        return;
      case RecordKind::child_killed:
        return recording.killed_children.push_back({fields.id(), fields.microseconds_as_ns()});
      case RecordKind::heap_totals:
        if (has_heap) heap.read_totals(record, file.total(Total::heap_peak_number));
        return;
      case RecordKind::heap_level:
        return recording.heap_over_time.push_back({fields.microseconds_as_ns(), fields.number()});
      default:
        return;  // Of a later release.
    }
  };
  std::optional<Record> record = file.next();
  bool has_lost_records = record && record->kind != RecordKind::process;
  for (; record; record = file.next()) {
    try {
      read(*record);
      if (is_work(record->kind) && ++records_under_title > most_records_under_a_title) {
        most_records_under_a_title = records_under_title;
        if (new_title) recording.process.command = split_words(*std::exchange(new_title, std::nullopt));
      }
    } catch (const MalformedRecord&) {
      has_lost_records = true;
    }
  }
  if (new_title && most_records_under_a_title == 0) recording.process.command = split_words(*new_title);
  heap.finish();
  kernel_time.flush();
  if (kernel_time.moved_ns() != 0) recording.warnings.push_back({model::Warning::Kind::in_step_with_tick});
  if (has_time) recording.owed_cpu_ns = weights.finish(recording, options.cpu_ns_shown_elsewhere, options.owed_cpu_ns);
  if (recording.process.keep_ns != 0) point_at_copies(recording);
  recording.sample_types = tally.sample_types();
  add_warnings(file, has_lost_records || samples.has_gaps() || tables.has_stand_ins(), recording);
  return recording;
}

}  // namespace profrt::reading

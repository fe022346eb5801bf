#include "report/read/recording/heap.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace profrt::reading {
namespace {

using format::HeapFrameType;

template <typename Counters>
Counters counters_of(const Record& record) {
  std::array<std::uint64_t, sizeof(Counters) / 8> words{};
  const std::uint64_t end = (record.offset + record.content.size()) / 8 * 8 - record.offset;
  std::memcpy(words.data(), record.content.data() + end - sizeof words, sizeof words);
  for (std::uint64_t& word : words) {
    const std::optional<std::uint64_t> value = format::Counter::unpack(word);
    if (!value) throw MalformedRecord();
    word = *value;
  }
  return std::bit_cast<Counters>(words);
}

Fields fields_of(const Record& record) {
  return Fields(record.content.substr(0, record.content.size() - format::changing_bytes(record.kind)));
}

}  // namespace

std::uint32_t HeapDecoder::stack_of(std::uint32_t id) {
  const auto found = stacks_.find(id);
  return found != stacks_.end() ? found->second : tables_.damaged_stack();
}

void HeapDecoder::read_frame(Fields fields) {
  const std::uint32_t id = fields.id();
  const std::uint32_t parent = fields.id();
  const auto type = static_cast<HeapFrameType>(fields.number(static_cast<std::uint8_t>(HeapFrameType::incomplete)));
  const std::uint32_t which = fields.id();
  const std::uint64_t address = fields.number();
  if (type == HeapFrameType::incomplete) {
    const std::uint32_t base = tables_.stack_base(static_cast<format::WalkEnd>(which));
    if (base == none) throw MalformedRecord();
    stacks_[id] = base;
    return;
  }
  const std::uint32_t frame =
      type == HeapFrameType::omitted ? tables_.omitted_frame()
      : type == HeapFrameType::function
          ? tables_.function_frame(which)
          : tables_.code_frame(which, address - (type == HeapFrameType::return_address ? 1 : 0));
  const std::uint32_t stack = tables_.stack(parent != 0 ? stack_of(parent) : none, frame);
  stacks_[id] = stack;
}

void HeapDecoder::read_site(Fields fields) {
  const std::uint32_t id = fields.id();
  const std::uint32_t frame = fields.id();
  Sample site{.stack = frame != 0 ? stack_of(frame) : none, .thread = fields.id()};
  site.region = tables_.region(fields.id());
  site.labels = tables_.labels(fields.id());
  sites_[id] = site;
}

std::uint64_t HeapDecoder::read_epoch(const Record& record) {
  const auto counters = counters_of<format::HeapEpoch>(record);
  Fields fields = fields_of(record);
  const std::uint32_t number = fields.id();
  const std::uint64_t first_ns = fields.microseconds_as_ns();
  if (std::max(counters.last_us, counters.peak_us) > std::uint64_t{1} << 46) throw MalformedRecord();
  const std::uint64_t peak_ns = std::max(first_ns, counters.peak_us * 1000);
  const std::uint64_t end_ns = std::max(peak_ns, counters.last_us * 1000) + 1;
  epochs_[number] = {first_ns, peak_ns, end_ns, counters.peak_number};
  return end_ns;
}

void HeapDecoder::emit(Cohort cohort, std::uint64_t from_ns, std::uint64_t until_ns, const format::HeapChange& amounts,
                       std::uint64_t doubt_ns) {
  if (amounts.allocated_bytes + amounts.allocated_count + amounts.bytes + amounts.count == 0) return;
  const auto site = sites_.find(cohort.first);
  Sample sample = site != sites_.end() ? site->second : Sample{.stack = tables_.damaged_stack()};
  if (sample.stack == none) sample.stack = tables_.unsampled_stack();
  sample.thread = threads_.thread_of(sample.thread);
  const auto born_ns = static_cast<std::int64_t>(cohort.second);
  sample.time_ns = std::max<std::int64_t>(born_ns, 0);
  sample.count = amounts.samples;
  sample.weight = amounts.allocated_bytes;

  const bool is_covered = born_ns + static_cast<std::int64_t>(options_.start_ns - options_.recording_start_ns) >= 0;
  const bool stays = until_ns == model::never_ns;
  model::HeapValues values{.alloc_bytes = amounts.allocated_bytes, .alloc_count = amounts.allocated_count};
  values.lifetime = {is_covered ? options_.start_ns + born_ns : model::Lifetime::born_earlier,
                     options_.start_ns + from_ns,
                     stays ? until_ns : options_.start_ns + until_ns,
                     amounts.bytes,
                     amounts.count,
                     doubt_ns};
  sample.heap = tables_.add_heap_values(values);
  emit_(sample);
}

/// A free of more than is held is one whose allocation the file has lost.
void HeapDecoder::take(Cohort cohort, const Epoch& epoch, std::uint64_t until_ns, std::uint64_t bytes,
                       std::uint64_t count) {
  for (auto [held, end] = held_.equal_range(cohort); held != end && bytes + count != 0;) {
    format::HeapChange& gain = held->second.gain;
    const format::HeapChange taken{.bytes = std::min(bytes, gain.bytes), .count = std::min(count, gain.count)};
    emit(cohort, held->second.from_ns, until_ns, taken, until_ns - epoch.first_ns);
    bytes -= taken.bytes;
    count -= taken.count;
    gain.bytes -= taken.bytes;
    gain.count -= taken.count;
    if (gain.bytes + gain.count != 0) {
      ++held;
    } else {
      emit(cohort, held->second.from_ns, held->second.from_ns, gain);
      held = held_.erase(held);
    }
  }
}

void HeapDecoder::read_change(const Record& record) {
  const auto change = counters_of<format::HeapChange>(record);
  Fields fields = fields_of(record);
  const std::uint32_t site = fields.id();
  const auto known = epochs_.find(fields.id());
  if (known == epochs_.end()) throw MalformedRecord();
  const Epoch& epoch = known->second;
  const Cohort cohort{site, epoch.first_ns - fields.microseconds_as_ns()};
  const std::uint64_t at_peak = change.peak_number >= epoch.peak_number ? change.bytes_at_peak : change.bytes;
  if (fields.number() != 0) {
    take(cohort, epoch, epoch.peak_ns, std::min(at_peak, change.bytes), 0);
    return take(cohort, epoch, epoch.end_ns, change.bytes - std::min(at_peak, change.bytes), change.count);
  }
  emit(cohort, epoch.peak_ns, epoch.end_ns, {.bytes = at_peak});
  if (change.bytes + change.count == 0) return emit(cohort, epoch.end_ns, epoch.end_ns, change);
  held_.insert({cohort, {epoch.end_ns, change}});
}

void HeapDecoder::finish() {
  for (const auto& [cohort, held] : held_) emit(cohort, held.from_ns, model::never_ns, held.gain);
}

void HeapDecoder::read_totals(const Record& record, std::uint64_t peak_number) {
  const auto totals = counters_of<format::HeapTotals>(record);
  Fields fields = fields_of(record);
  const std::uint32_t frame = fields.id();
  const std::uint32_t stream = fields.id();
  Sample sample{.region = tables_.region(fields.id()), .weight = totals.allocated_bytes, .count = totals.samples};
  sample.time_ns = fields.microseconds_as_ns();
  const model::HeapValues values{totals.allocated_bytes, totals.allocated_count, totals.live_bytes,
                                 totals.peak_number >= peak_number ? totals.bytes_at_peak : totals.live_bytes,
                                 totals.live_bytes};
  if (values == model::HeapValues()) return;
  sample.heap = tables_.add_heap_values(values);
  sample.stack = frame != 0 ? stack_of(frame) : tables_.unsampled_stack();
  sample.thread = threads_.thread_of(stream);
  emit_(sample);
}

}  // namespace profrt::reading

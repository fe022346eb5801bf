#include "report/read/recording/heap.h"

#include <cstring>

namespace profrt::reading {
namespace {

using format::HeapFrameType;

std::uint64_t unpacked(std::uint64_t counter) {
  const std::optional<std::uint64_t> value = format::Counter::unpack(counter);
  if (!value) throw MalformedRecord();
  return *value;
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

std::optional<Sample> HeapDecoder::read_site(const Record& record) {
  format::HeapCounters counters{};
  const std::uint64_t end = (record.offset + record.content.size()) / 8 * 8 - record.offset;
  std::memcpy(&counters, record.content.data() + end - sizeof counters, sizeof counters);

  Fields fields(record.content.substr(0, record.content.size() - format::changing_bytes(record.kind)));
  const std::uint32_t frame = fields.id();
  Sample sample;
  const std::uint32_t stream = fields.id();
  sample.region = tables_.region(fields.id());
  sample.time_ns = fields.microseconds_as_ns();
  sample.labels = tables_.labels(static_cast<std::uint32_t>(fields.number_or_zero(UINT32_MAX)));
  sample.count = unpacked(counters.samples);

  const bool has_changed_since_peak = unpacked(counters.peak_number) >= peak_number_;
  const model::HeapValues values{unpacked(counters.allocated_bytes), unpacked(counters.allocated_count),
                                 unpacked(counters.live_bytes),
                                 unpacked(has_changed_since_peak ? counters.bytes_at_peak : counters.live_bytes)};
  if (values == model::HeapValues()) return std::nullopt;
  sample.heap = tables_.add_heap_values(values);
  sample.weight = values.alloc_bytes;
  sample.stack = frame != 0 ? stack_of(frame) : tables_.unsampled_stack();
  sample.thread = threads_.thread_of(stream);
  return sample;
}

}  // namespace profrt::reading

#include "report/read/recording/samples.h"

#include <algorithm>
#include <span>

#include "format/layout.h"
#include "format/wait_cause.h"

namespace profrt::reading {
namespace {

using format::SampleFlag;
using format::Token;

/// Twice what the runtime writes.
constexpr std::size_t deepest_stack = 1 << 21;
/// Outside omitted frames, the runtime keeps from this many to twice as many. Were all shown, each sample would have a
/// branch of its own in the tree of stacks, half a million frames long.
constexpr std::size_t shown_outside_omitted = 1 << 18;

model::WaitKind kind_of(format::WaitCause cause) {
  using enum model::WaitKind;
  constexpr std::array kinds{unknown, ready, other, page_fault, futex,   lock, sleep,
                             signal,  child, poll,  file,       network, pipe, device};
  static_assert(kinds.size() == static_cast<std::size_t>(format::WaitCause::count));
  return cause < format::WaitCause::count ? kinds[static_cast<std::size_t>(cause)] : other;
}

}  // namespace

void SampleDecoder::read_thread(Fields fields) {
  Stream& stream = streams_[fields.id()];
  const std::uint32_t tid = fields.id();
  stream.thread_class = fields.id();
  const std::string_view name = fields.text();
  const auto number = static_cast<std::uint32_t>(fields.number_or_zero(UINT32_MAX));
  stream.thread = tables_.thread(tid, name, number, fields.number_or_zero() != 0);
}

std::uint32_t SampleDecoder::thread_of(std::uint32_t stream) {
  const auto found = streams_.find(stream);
  if (found != streams_.end() && found->second.thread != none) return found->second.thread;
  // The site of the allocations that found no room in the file belongs to no thread.
  return stream == 0 ? tables_.no_thread() : tables_.lost_thread();
}

RawSample SampleDecoder::read_sample(Fields fields) {
  Stream& stream = streams_[fields.id()];
  const std::uint32_t sequence = fields.id();
  const std::uint64_t flags = fields.number();
  RawSample raw{{}, stream.thread_class, (flags & SampleFlag::first_of_thread) != 0, flags};
  Sample& sample = raw.sample;
  sample.time_ns = fields.microseconds_as_ns();
  sample.weight = fields.nanoseconds();
  sample.region = tables_.region(fields.id());
  if ((flags & SampleFlag::labelled) != 0) sample.labels = tables_.labels(fields.id());
  sample.thread = stream.thread != none ? stream.thread : tables_.lost_thread();
  sample.count = (flags & (SampleFlag::repeated | SampleFlag::unsampled)) != 0 ? 0 : 1;
  sample.waiting = (flags & SampleFlag::waiting) != 0;
  sample.small_transfer = (flags & SampleFlag::small_transfer) != 0;
  sample.wait = kind_of(static_cast<format::WaitCause>(flags >> format::wait_cause_shift & format::wait_cause_mask));

  if (sequence != stream.next_sequence) {
    stream.stack = none;
    has_gaps_ = true;
  }
  stream.next_sequence = (sequence + 1) % format::sequence_period;
  if ((flags & SampleFlag::unsampled) != 0) {
    sample.stack = tables_.unsampled_stack();
    return raw;
  }
  try {
    if ((flags & SampleFlag::repeated) == 0) read_stack(fields, (flags & SampleFlag::interpreted) != 0, stream);
  } catch (const MalformedRecord&) {
    stream.stack = none;
  }
  sample.stack = stream.stack != none ? stream.stack : tables_.damaged_stack();
  return raw;
}

void SampleDecoder::read_stack(Fields& fields, bool has_interpreted, Stream& stream) {
  if (stream.stack == none) {
    stream.native.clear();
    stream.interpreted.clear();
  }
  const std::uint32_t base = tables_.stack_base(static_cast<format::WalkEnd>(fields.number(UINT8_MAX)));
  const std::size_t kept = fields.number(stream.native.size());
  replaced_.assign(stream.native.begin() + static_cast<std::ptrdiff_t>(kept), stream.native.end());
  stream.native.resize(kept);
  const std::size_t was_omitted_at = stream.omitted_at;
  if (kept <= was_omitted_at) stream.omitted_at = SIZE_MAX;
  read_native(fields, fields.number(deepest_stack - kept), stream);
  // A recursion whose depth has changed is written again whole, in a few bytes.
  const auto same = static_cast<std::size_t>(
      std::ranges::mismatch(replaced_, std::span(stream.native).subspan(kept)).in1 - replaced_.begin());
  const std::size_t first_change = read_interpreted(fields, has_interpreted, stream);

  std::size_t depth = base == stream.base ? std::min(kept + same, first_change) : 0;
  if (stream.omitted_at != was_omitted_at) depth = std::min(depth, shown_outside_omitted);
  stream.base = base;
  stream.nodes.resize(depth);
  std::uint32_t node = depth != 0 ? stream.nodes.back() : base;
  auto next = std::ranges::lower_bound(stream.interpreted, depth, {}, &Interpreted::native_depth);
  for (;; ++depth) {
    const bool is_shown = depth < shown_outside_omitted || depth >= stream.omitted_at || stream.omitted_at == SIZE_MAX;
    for (; next != stream.interpreted.end() && next->native_depth == depth; ++next) {
      if (is_shown) node = tables_.stack(node, next->frame);
    }
    if (depth == stream.native.size()) break;
    if (is_shown) node = tables_.stack(node, stream.native[depth]);
    stream.nodes.push_back(node);
  }
  stream.stack = node;
}

void SampleDecoder::read_native(Fields& fields, std::size_t count, Stream& stream) {
  std::vector<std::uint32_t>& frames = stream.native;
  const std::size_t depth = frames.size() + count;
  std::uint32_t module = 0;
  std::uint64_t address = 0;
  while (frames.size() < depth) {
    const std::uint64_t number = fields.number();
    const std::uint64_t operand = number >> 2;
    const auto token = static_cast<Token>(number & 3);
    if (token == Token::module) {
      module = static_cast<std::uint32_t>(operand);
      address = 0;
    } else if (token != Token::repeat) {
      address += format::unzigzag(operand);
      frames.push_back(tables_.code_frame(module, token == Token::return_address ? address - 1 : address));
    } else if (operand == 0) {
      stream.omitted_at = frames.size();
      frames.push_back(tables_.omitted_frame());
    } else {
      if (frames.empty() || operand > depth - frames.size()) throw MalformedRecord();
      frames.insert(frames.end(), operand, std::uint32_t{frames.back()});
    }
  }
}

std::size_t SampleDecoder::read_interpreted(Fields& fields, bool is_present, Stream& stream) {
  std::vector<Interpreted>& frames = stream.interpreted;
  const std::size_t kept = is_present ? fields.number(frames.size()) : 0;
  std::size_t first_change = kept < frames.size() ? frames[kept].native_depth : SIZE_MAX;
  frames.resize(kept);

  std::uint32_t native_depth = 0;
  for (std::size_t left = is_present ? fields.number(deepest_stack - kept) : 0; left > 0; --left) {
    const std::uint32_t frame = tables_.function_frame(fields.id());
    native_depth += static_cast<std::uint32_t>(fields.number(stream.native.size() - native_depth));
    if (!frames.empty() && native_depth < frames.back().native_depth) throw MalformedRecord();
    frames.push_back({frame, native_depth});
    first_change = std::min<std::size_t>(first_change, native_depth);
  }
  return first_change;
}

}  // namespace profrt::reading

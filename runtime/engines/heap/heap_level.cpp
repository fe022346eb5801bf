#include "runtime/engines/heap/heap_level.h"

#include "runtime/os/time.h"

namespace profrt::heap {
namespace {

constexpr std::uint64_t shortest_interval_ns = 1'000'000;

}  // namespace

void HeapLevel::look(recording::Recording& recording, recording::Chunk& chunk, std::uint64_t live_bytes) noexcept {
  bytes_until_look_ = 32 << 10;
  const std::uint64_t now_ns = os::monotonic_ns();
  if (live_bytes == highest_unlogged_bytes_ || highest_unlogged_ns_ == 0) highest_unlogged_ns_ = now_ns;
  recording.checkpoint(chunk, now_ns);
  if (now_ns >= next_level_ns_) return log(chunk, live_bytes, now_ns);
  last_look_ns_ = now_ns;
  last_look_bytes_ = live_bytes;
}

void HeapLevel::log(recording::Chunk& chunk, std::uint64_t live_bytes, std::uint64_t now_ns) noexcept {
  const auto write = [&](std::uint64_t time_ns, std::uint64_t bytes) {
    chunk.file.append(format::RecordKind::heap_level, [&](recording::Encoder& out) {
      out.number(chunk.microseconds_at(time_ns));
      out.number(bytes);
    });
  };
  const bool was_higher = highest_unlogged_bytes_ > std::max(live_bytes, logged_bytes_);
  if (was_higher) write(highest_unlogged_ns_ != 0 ? highest_unlogged_ns_ : now_ns, highest_unlogged_bytes_);
  // A burst that was followed by a lull ended long before now.
  if (last_look_ns_ != 0 && now_ns - last_look_ns_ > shortest_interval_ns &&
      (!was_higher || last_look_ns_ >= highest_unlogged_ns_))
    write(last_look_ns_, last_look_bytes_);
  write(now_ns, live_bytes);
  last_look_ns_ = 0;
  logged_bytes_ = highest_unlogged_bytes_ = live_bytes;
  highest_unlogged_ns_ = 0;
  // The points thin out as the run goes on, so a week's are a few thousand.
  next_level_ns_ = now_ns + std::max(shortest_interval_ns, chunk.microseconds_at(now_ns) * 1000 / 512);
}

}  // namespace profrt::heap

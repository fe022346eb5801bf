#include "runtime/engines/heap/held_memory.h"

#include "runtime/os/file.h"
#include "runtime/os/time.h"

namespace profrt::heap {
namespace {

/// In RAM.
struct Usage {
  std::uint64_t bytes;
  std::uint64_t anonymous_bytes;
  std::uint64_t peak_bytes;
};

Usage read_usage() noexcept {
  char buffer[2048];
  const std::string_view status = os::File("/proc/self/status").read(buffer);
  const auto bytes_of = [&](std::string_view name) {
    std::string_view rest = base::skip(status, status.find(name));
    rest = base::skip(rest, rest.find_first_of("0123456789"));
    return base::parse_number(base::take_field(rest, ' ')).value_or(0) * 1024;
  };
  return {bytes_of("\nVmRSS:"), bytes_of("\nRssAnon:"), bytes_of("\nVmHWM:")};
}

}  // namespace

void HeldMemory::begin() noexcept {
  const Usage usage = read_usage();
  has_ended_ = false;
  first_anonymous_bytes_ = usage.anonymous_bytes;
  first_peak_bytes_ = usage.peak_bytes;
}

void HeldMemory::log(recording::Chunk& chunk) const noexcept {
  if (has_ended_.load(std::memory_order_relaxed)) return;
  const Usage usage = read_usage();
  // The kernel's peak takes in the pages of files, which are taken to be as many as now.
  const bool has_peaked = usage.peak_bytes > std::max(first_peak_bytes_, usage.bytes);
  const std::uint64_t most = usage.anonymous_bytes + (has_peaked ? usage.peak_bytes - usage.bytes : 0);
  if (usage.anonymous_bytes != 0 && most > first_anonymous_bytes_)
    chunk.file.raise(format::Total::peak_held_bytes, most - first_anonymous_bytes_);
}

void HeldMemory::log_now_and_then(recording::Chunk& chunk) noexcept {
  constexpr std::uint64_t interval_ns = 200'000'000;
  const std::uint64_t now_ns = os::monotonic_ns();
  if (now_ns < next_ns_.load(std::memory_order_relaxed)) return;
  next_ns_.store(now_ns + interval_ns, std::memory_order_relaxed);
  log(chunk);
}

}  // namespace profrt::heap

#pragma once

// How `profrt record -p` asks a process under PROFRT=standby for a recording.
//
// The process has a thread of this name, whose own descriptor table holds a memory file with one Mailbox. The asker
// opens that through /proc/PID/task/TID/fd, so the kernel decides who may ask, and locks it against other askers.
//
// Protocol: the asker fills in `request`, raises `asked`, and rings. The thread carries the request out, and stores
// `outcome` and then `answered`. To ring is to raise `bell` and wake that futex. While a recording is under way the
// asker keeps ringing; after `lease_ns` of silence, the thread ends the recording.

#include <array>
#include <atomic>
#include <cstdint>

#include "format/layout.h"

namespace profrt::format::standby {

constexpr const char* thread_name = "profrt standby";
constexpr const char* file_name = "profrt-standby";
constexpr std::uint32_t version = 1;
constexpr std::uint64_t lease_ns = 3'000'000'000;

struct Request {
  ModeSet modes;  ///< 0 ends the recording.
  Mode first_mode;
  /// 0 leaves either to the process's own variables.
  std::uint32_t hz;
  std::uint64_t heap_sample_bytes;
  /// A process that already records for this run, as a forked child does, just goes on.
  std::uint64_t run_id;
  std::uint64_t duration_ns;  ///< 0 for no limit.
  std::array<char, 4000> folder;
};

/// A positive outcome is the error number of a file that could not be made.
enum Outcome : std::int8_t { done = 0, records_already = -1, refused = -2 };

struct Mailbox {
  std::atomic<std::uint32_t> version;  ///< 0 until the thread listens.
  std::atomic<std::uint32_t> bell;
  std::atomic<std::uint32_t> asked;
  std::atomic<std::uint32_t> answered;
  std::atomic<std::int32_t> outcome;
  Request request;
};
static_assert(sizeof(Mailbox) <= 4096);

}  // namespace profrt::format::standby

#pragma once

// The records that say whose profile a chunk is. All of it is signal-safe, and needs some kilobytes of stack.

#include <cstdint>

#include "runtime/recording/chunk.h"
#include "runtime/recording/settings.h"

namespace profrt::recording {

struct RecordingIdentity {
  std::uint64_t id = 0;
  std::uint64_t start_unix_ns = 0;
  std::uint64_t tick_ns = 0;
  std::uint32_t chunk_number = 0;
  bool is_forked = false;
};

[[nodiscard]] bool log_process(Chunk& chunk, const Settings& settings, const RecordingIdentity& recording) noexcept;
/// The command line as `ps` shows it now, which a server may have overwritten with a title.
void log_command(Chunk& chunk) noexcept;

}  // namespace profrt::recording

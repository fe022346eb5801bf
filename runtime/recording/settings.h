#pragma once

#include <cstdint>

#include "format/layout.h"
#include "runtime/base/text.h"

namespace profrt::recording {

enum class ClockChoice : std::uint8_t {
  automatic,
  perf,
  posix,
  mostly_posix,  ///< The perf clock serves only threads and children that may end between ticks.
};

/// The modes of a recording. A report shows the first unless it is told otherwise.
struct Modes {
  format::Mode first{};
  format::ModeSet all = 0;

  [[nodiscard]] bool has(format::Mode mode) const noexcept { return (all & format::set_of(mode)) != 0; }
};

inline constexpr std::uint32_t highest_hz = 20'000;

/// What one recording is to be.
struct Settings {
  Modes modes;
  ClockChoice clock{};
  std::uint32_t hz = 0;
  int signal = 0;  ///< 0 leaves the choice to the runtime.
  std::uint64_t heap_sample_bytes = 0;
  std::uint64_t max_file_bytes = 0;  ///< For a ring, of the whole folder.
  std::uint64_t keep_ns = 0;         ///< 0 keeps the whole run, in one file.
  std::uint64_t run_id = 0;          ///< 0 if this process starts a run.
  bool starts_paused = false;
  bool was_asked_for = false;  ///< By `profrt record -p`.
  bool is_late = false;        ///< The program's own code has begun.
  bool quiet = false;
  base::Path folder;  ///< Absolute.
};

}  // namespace profrt::recording

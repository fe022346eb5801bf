#pragma once

// The profile file, as docs/file-format.md describes it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "format/hash.h"

namespace profrt::format {

inline constexpr std::array<char, 8> magic = {'\x89', 'P', 'R', 'O', 'F', 'R', 'T', '\n'};

/// Changes only when a reader of the last version would misread a file. New kinds of record, and new fields at the end
/// of a record, need no new version.
inline constexpr std::uint32_t version = 2;

/// A number that changes while the file is in use. It carries its own check, so that one store updates both.
struct Counter {
  static constexpr std::uint64_t largest = (std::uint64_t{1} << 56) - 1;

  [[nodiscard]] static constexpr std::uint64_t pack(std::uint64_t value) noexcept {
    return (value & largest) | ((value & largest) * 0x9e3779b97f4a7c15 & ~largest);
  }
  [[nodiscard]] static constexpr std::optional<std::uint64_t> unpack(std::uint64_t word) noexcept {
    return pack(word) == word ? std::optional(word & largest) : std::nullopt;
  }
};

enum class Total : std::uint8_t {
  used_bytes,
  flags,        ///< Of StateFlag.
  diagnostics,  ///< One bit for each Diagnostic.
  duration_ns,
  cpu_ns,
  paused_ns,
  overhead_ns,
  dropped_samples,
  heap_peak_number,   ///< In version 1. From version 2 it is 1 in heap mode.
  own_thread_cpu_ns,  ///< The part of `cpu_ns` that the runtime's own thread used, in wall-clock mode.
  thinning,         ///< The most samples that one has stood for, so that the file stays within its cap; 0 if none has.
  peak_held_bytes,  ///< In heap mode, the most that the process's anonymous memory in RAM has grown by.
};

enum StateFlag : std::uint8_t {
  exited = 1,
  used_perf_clock = 2,
  used_posix_clock = 4,
  has_live_heap = 8,  ///< All the blocks that were live at its start have been written.
};

struct FileHeader {
  std::array<char, 8> magic;
  std::uint32_t version;
  std::uint32_t size;                    ///< Where the first record starts.
  std::array<std::uint64_t, 14> totals;  ///< Counters, by Total.
};
static_assert(sizeof(FileHeader) == 128);

enum class RecordKind : std::uint8_t {
  unfinished,
  process,
  module,
  thread,
  sample,
  remainder,
  region,
  function,
  generated_code,
  heap_frame,
  heap_totals,  ///< In version 1.
  heap_level,   ///< In version 1.
  module_functions,
  thread_name,
  iterations,
  label,
  command,
  heap_site = 18,
  heap_epoch,
  heap_change,
  child_killed,
  count,
};

struct RecordHeader {
  static constexpr std::size_t alignment = 4;
  static constexpr std::size_t largest_record = ((std::size_t{1} << 24) - 1) * alignment;

  std::uint32_t size_and_kind;  ///< The whole record's size in units of `alignment`, times 256, plus the kind.
  std::uint32_t checksum;

  [[nodiscard]] static constexpr std::uint32_t pack(std::size_t size, RecordKind kind) noexcept {
    return static_cast<std::uint32_t>(size / alignment << 8 | static_cast<std::uint8_t>(kind));
  }
  [[nodiscard]] constexpr std::size_t size() const noexcept { return (size_and_kind >> 8) * alignment; }
  [[nodiscard]] constexpr RecordKind kind() const noexcept { return static_cast<RecordKind>(size_and_kind & 0xff); }
};

/// The Counters of a heap_totals record: what one site did in the whole run.
struct HeapTotals {
  std::uint64_t samples;
  std::uint64_t allocated_bytes;
  std::uint64_t allocated_count;
  std::uint64_t live_bytes;
  std::uint64_t bytes_at_peak;  ///< As in HeapChange, with the peaks counted in the header.
  std::uint64_t peak_number;
};

/// The Counters of a heap_epoch record. An epoch is a stretch of time whose heap events have no times of their own.
struct HeapEpoch {
  std::uint64_t last_us;      ///< The time of its latest event.
  std::uint64_t peak_us;      ///< When the live heap was largest in it.
  std::uint64_t peak_number;  ///< It rises with each new peak, from 1.
};

/// The Counters of a heap_change record: what one epoch added to the blocks of one site and age, or else took away.
struct HeapChange {
  std::uint64_t samples;
  std::uint64_t allocated_bytes;
  std::uint64_t allocated_count;
  std::uint64_t bytes;  ///< Blocks that came and went within the epoch are not in these two.
  std::uint64_t count;
  /// `bytes` at peak number `peak_number`. If the epoch has had a later peak, `bytes` has not changed since then.
  std::uint64_t bytes_at_peak;
  std::uint64_t peak_number;
};

/// Some records end in Counters, which change in place. Those lie outside the checksum, and end at the record's highest
/// address that is a multiple of 8.
[[nodiscard]] constexpr std::size_t changing_bytes(RecordKind kind) noexcept {
  if (kind == RecordKind::heap_totals) return sizeof(HeapTotals) + RecordHeader::alignment;
  if (kind == RecordKind::heap_epoch) return sizeof(HeapEpoch) + RecordHeader::alignment;
  return kind == RecordKind::heap_change ? sizeof(HeapChange) + RecordHeader::alignment : 0;
}

/// `content` is all that follows the header, less the changing bytes.
[[nodiscard]] inline std::uint32_t checksum(std::uint32_t size_and_kind, const void* content,
                                            std::size_t size) noexcept {
  return static_cast<std::uint32_t>(hash_bytes(content, size, size_and_kind) >> 32);
}

enum class Mode : std::uint8_t { cpu, wall, heap };

/// One bit for each Mode.
using ModeSet = std::uint32_t;

[[nodiscard]] constexpr ModeSet set_of(Mode mode) noexcept { return ModeSet{1} << static_cast<unsigned>(mode); }

enum SampleFlag : std::uint16_t {
  /// A thread's first sample by the tick clock. Its weight is nominal: see `remainder` in docs/file-format.md.
  first_of_thread = 1,
  /// It repeats the last stack to add weight, and is no observation of its own.
  repeated = 2,
  /// It has no stack.
  unsampled = 4,
  /// The thread was off the processor. See wait_cause.h for why.
  waiting = 8,
  interpreted = 16,
  labelled = 32,
  /// The perf clock took it, at a moment that has nothing to do with the kernel's tick.
  off_tick = 64,
  /// Its weight is time in the kernel, which the perf clock left over.
  kernel = 128,
  after_system_call = 256,
  /// A system call had just returned, and its third argument, the size of a read or a write, was from 1 to 511.
  small_transfer = 512,
};

/// A stream's samples are numbered modulo this, so that a reader notices one missing.
inline constexpr std::uint32_t sequence_period = 1 << 14;

/// A function with this for its file ran in Lean's interpreter, and its name is a mangled symbol.
/// Not `inline`: gcc would make that a "unique" symbol, which the runtime's build cannot make local.
constexpr std::string_view lean_interpreter_file = "[lean interpreter]";

enum class HeapFrameType : std::uint8_t { return_address, exact_address, omitted, function, incomplete };

/// A stack is a series of numbers, each an operand times 4 plus one of these.
enum class Token : std::uint8_t {
  return_address,  ///< The distance from the address before, zigzag-coded.
  exact_address,   ///< The same, for an interrupted instruction.
  repeat,          ///< The frame before, so many times more. 0 marks omitted frames.
  module,          ///< The addresses that follow are in this module, starting from 0. Module 0 is generated code.
};

[[nodiscard]] constexpr std::uint64_t zigzag(std::uint64_t difference) noexcept {
  return difference << 1 ^ -(difference >> 63);
}
[[nodiscard]] constexpr std::uint64_t unzigzag(std::uint64_t number) noexcept { return number >> 1 ^ -(number & 1); }

}  // namespace profrt::format

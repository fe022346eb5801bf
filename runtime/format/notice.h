#pragma once

#include <cstdint>
#include <string_view>

namespace profrt::format {

/// Something that the runtime could not do. It says so once on stderr, and the profile keeps it for the report.
enum class Notice : std::uint8_t {
  perf_refused,
  timer_refused,
  no_clock,
  size_cap_reached,
  file_size_limit,
  disk_full,
  file_out_of_reach,
  too_many_threads,
  too_many_modules,
  too_many_names,
  heap_table_full,
  waits_unreadable,
  interpreter_unreadable,
  malloc_not_hooked,
  count,
};

[[nodiscard]] constexpr std::string_view text_of(Notice notice) noexcept {
  switch (notice) {
    case Notice::perf_refused:
      return "the kernel refused a perf clock, so samples come at its tick rate at most. For more, allow "
             "perf_event_open (kernel.perf_event_paranoid at most 2, no seccomp rule) and raise `ulimit -l` and `-n`.";
    case Notice::timer_refused:
      return "the kernel refused a CPU timer, so time in the kernel shows as [unsampled]. Allow timer_create and raise "
             "`ulimit -i`.";
    case Notice::no_clock:
      return "the kernel refused every clock to a thread, whose time shows as [unsampled]. Allow perf_event_open or "
             "timer_create and raise `ulimit -i`.";
    case Notice::size_cap_reached:
      return "the profile reached its size cap, and later samples were dropped. Raise PROFRT_MAX_MB or lower "
             "PROFRT_HZ.";
    case Notice::file_size_limit:
      return "the profile reached the file size limit, and later samples were dropped. Raise `ulimit -f`.";
    case Notice::disk_full:
      return "the disk is full, and samples were dropped. Free some space or set PROFRT_OUT to another disk.";
    case Notice::file_out_of_reach:
      return "the profile could not be reopened to grow it, and samples were dropped. Keep it in place and writable by "
             "the program's user, and leave the program a spare descriptor.";
    case Notice::too_many_threads:
      return "a thread got no sampler (4096 at once is the limit, memory allowing), and its time shows as [unsampled]. "
             "Profile with fewer threads.";
    case Notice::too_many_modules:
      return "over 8191 different libraries were sampled, and later ones show as bare addresses. Profile a shorter "
             "run.";
    case Notice::too_many_names:
      return "the program gave more names to regions or functions than fit, and later ones were left out. Use fewer "
             "distinct names.";
    case Notice::heap_table_full:
      return "the heap profiler ran out of room, and allocations were dropped. Raise PROFRT_HEAP_BYTES.";
    case Notice::waits_unreadable:
      return "waits can no longer be watched, and show as [unsampled] or not at all. Mount /proc, and do "
             "not "
             "change user or capabilities, or turn off core dumps with prctl.";
    case Notice::interpreter_unreadable:
      return "this build of Lean keeps its interpreter's frames in an unknown layout, so stacks show native frames "
             "only. "
             "Compile the code with `lake build` to see its names.";
    case Notice::malloc_not_hooked:
      return "malloc is not hooked, so only blocks reported with profrt_heap_alloc are recorded. Link dynamically with "
             "-lprofrt-heap beside -lprofrt, or run it with `profrt record --mode heap`.";
    default:
      return {};
  }
}

}  // namespace profrt::format

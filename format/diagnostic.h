#pragma once

#include <cstdint>
#include <string_view>

namespace profrt::format {

/// Something that the runtime could not do. It says so once on stderr, and the profile keeps it for the report.
enum class Diagnostic : std::uint8_t {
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
  thinned,
  file_replaced,
  child_not_recorded,
  sandboxed,
  too_many_labels,
  wait_stacks_denied,
  wait_stacks_missing,
  waits_unwatched,
  allocator_hooked_too_late,
  allocator_not_patchable,
  frees_inferred,
  saved_pointers_unhooked,
  tasks_unfollowed,
  ring_stuck,
  count,
};

[[nodiscard]] constexpr std::string_view text_of(Diagnostic diagnostic) noexcept {
  switch (diagnostic) {
    case Diagnostic::perf_refused:
      return "the kernel refused a perf clock, so samples come at its tick rate at most. For more, allow "
             "perf_event_open (kernel.perf_event_paranoid at most 2, no seccomp rule) and raise `ulimit -l` and `-n`.";
    case Diagnostic::timer_refused:
      return "the kernel refused a CPU timer, so time in the kernel shows as [unsampled]. Allow timer_create and raise "
             "`ulimit -i`.";
    case Diagnostic::no_clock:
      return "the kernel refused every clock to a thread, whose time shows as [unsampled]. Allow perf_event_open or "
             "timer_create and raise `ulimit -i`.";
    case Diagnostic::size_cap_reached:
      return "the profile reached its size cap, and later samples were dropped. Raise PROFRT_MAX_MB or lower "
             "PROFRT_HZ.";
    case Diagnostic::file_size_limit:
      return "the profile ran short of room under the file size limit, so it keeps fewer samples. Raise `ulimit -f`.";
    case Diagnostic::disk_full:
      return "the disk is full, and samples were dropped. Free some space or set PROFRT_OUT to another disk.";
    case Diagnostic::file_out_of_reach:
      return "the profile could not be reopened to grow it, so it keeps fewer samples. Keep it in place and writable "
             "by "
             "the program's user, and leave the program a spare descriptor.";
    case Diagnostic::too_many_threads:
      return "there was no room to sample a thread, and its time shows as [unsampled]. Raise `ulimit -v`.";
    case Diagnostic::too_many_modules:
      return "over 8191 different libraries were sampled, and later ones show as bare addresses. Profile a shorter "
             "run.";
    case Diagnostic::too_many_names:
      return "there was no room for some names of regions, functions or code, and they were left out. Use fewer "
             "distinct names.";
    case Diagnostic::heap_table_full:
      return "the heap profiler ran out of room, and allocations were dropped. Raise PROFRT_HEAP_BYTES.";
    case Diagnostic::waits_unreadable:
      return "the threads' files in /proc cannot be read, so waits have no stacks. Mount /proc where the program can "
             "see it.";
    case Diagnostic::wait_stacks_denied:
      return "some waits have no stacks: the kernel hides those of threads that start after the program has changed "
             "user or turned off core dumps. Start the threads before the change, or the program as that user.";
    case Diagnostic::wait_stacks_missing:
      return "waits have no stacks, since this kernel has no /proc/PID/task/TID/syscall, as under gVisor. To see where "
             "threads wait, record on a Linux kernel.";
    case Diagnostic::waits_unwatched:
      return "waits can no longer be watched, and show as [unsampled]: the profiler's thread could not start, or had "
             "to end. Leave room for one more thread, call fork by name, and change capabilities only while the thread "
             "that began the recording lives.";
    case Diagnostic::interpreter_unreadable:
      return "this build of Lean keeps its interpreter's frames in an unknown layout, so stacks show native frames "
             "only. "
             "Compile the code with `lake build` to see its names.";
    case Diagnostic::malloc_not_hooked:
      return "malloc is not hooked, so only blocks reported with profrt_heap_alloc are recorded. Link with "
             "-lprofrt-heap beside -lprofrt, or run it with `profrt record --mode heap`.";
    case Diagnostic::allocator_hooked_too_late:
      return "the program's allocator is linked into it and cannot be hooked once there are other threads, so its "
             "blocks are missing. Start with PROFRT=heap PROFRT_PAUSED=1, and call profrt_resume later.";
    case Diagnostic::frees_inferred:
      return "this build of Lean frees objects in a way that cannot be hooked, so one counts as freed only when its "
             "address is used again. Go by alloc-bytes and alloc-count: the other metrics read too high.";
    case Diagnostic::saved_pointers_unhooked:
      return "the allocator was hooked after other threads had started, so a block that is freed through a saved "
             "pointer "
             "to free shows as live. Put -lprofrt-heap before -lprofrt, or start with PROFRT=heap PROFRT_PAUSED=1.";
    case Diagnostic::allocator_not_patchable:
      return "the program's allocator could not be hooked, so its blocks are missing. Allow mprotect (no seccomp rule "
             "or MemoryDenyWriteExecute) and remove breakpoints on it, or report blocks with profrt_heap_alloc.";
    case Diagnostic::thinned:
      return "the profile has used half of its size cap, so it keeps fewer samples of the rest of the run. Shares stay "
             "true. For full detail, raise PROFRT_MAX_MB or lower PROFRT_HZ.";
    case Diagnostic::file_replaced:
      return "the profile was cut short or removed from outside, so the recording goes on in a new file. To rotate "
             "profiles, copy them and leave the originals.";
    case Diagnostic::child_not_recorded:
      return "a forked child could not make its profile, so its time is missing. Set PROFRT_OUT to a folder that the "
             "child's user can reach.";
    case Diagnostic::sandboxed:
      return "the program's seccomp filter forbids system calls that sampling needs, so some time shows as "
             "[unsampled] or not at all. Allow those that docs/guarantees.md lists.";
    case Diagnostic::too_many_labels:
      return "a context had more than 64 labels, and later keys were left out. Remove keys that are no longer needed.";
    case Diagnostic::tasks_unfollowed:
      return "Lean's runtime could not be hooked, so tasks show apart from their spawners. Link with -lprofrt, and "
             "allow mprotect.";
    case Diagnostic::ring_stuck:
      return "PROFRT_KEEP could not begin a new file, so the last one goes on with fewer samples. Keep the folder "
             "within the program's reach, with free space, and raise PROFRT_MAX_MB if many processes share it.";
    default:
      return {};
  }
}

}  // namespace profrt::format

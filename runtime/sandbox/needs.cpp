#include "runtime/sandbox/needs.h"

#include <sched.h>

#include "runtime/sandbox/calls.h"

namespace profrt::sandbox {
namespace {

struct NeededCall {
  Need needs;
  std::uint16_t number;
  std::array<std::int32_t, 4> arguments{};
};

constexpr std::int32_t address = 4096;
constexpr std::int32_t descriptor = 3;
constexpr std::int32_t set_size = 8;
constexpr std::int32_t read_write = PROT_READ | PROT_WRITE;
constexpr std::int32_t open_flags = os::File::own_flags;
constexpr Need writing_files = Need::new_recording | Need::growing_files;
constexpr Need reading_files = Need::inspecting_files | Need::loading_libraries | Need::own_thread;

constexpr NeededCall needed_calls[] = {
    {Need::signals, SYS_rt_sigreturn},
    {Need::signals | Need::own_thread, SYS_rt_sigprocmask, {SIG_BLOCK, address, address, set_size}},
    {Need::signals | Need::new_thread, SYS_rt_sigprocmask, {SIG_SETMASK, address, address, set_size}},
    {Need::signals, SYS_rt_sigprocmask, {SIG_UNBLOCK, address, address, set_size}},
    {Need::signals, SYS_mmap, {address, address, read_write, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED}},
    {Need::ignored_faults, SYS_rt_sigaction, {SIGBUS, address, 0, set_size}},
    {Need::pending_faults, SYS_rt_sigqueueinfo, {1, SIGBUS, address}},
    {Need::pending_faults, SYS_rt_tgsigqueueinfo, {1, 1, SIGBUS, address}},
    {Need::cpu_clocks | Need::own_thread, SYS_clock_gettime, {CLOCK_THREAD_CPUTIME_ID, address}},
    {Need::cpu_clocks, SYS_clock_gettime, {CLOCK_PROCESS_CPUTIME_ID, address}},
    {Need::new_recording | Need::pending_faults, SYS_getpid},
    {Need::new_recording | Need::pending_faults, SYS_gettid},
    {Need::new_recording, SYS_clock_gettime, {CLOCK_REALTIME, address}},
    {Need::new_recording | Need::new_thread, SYS_rt_sigaction, {SIGVTALRM, address, address, set_size}},
    {Need::new_recording, SYS_openat, {AT_FDCWD, address, open_flags | O_RDWR | O_CREAT | O_EXCL}},
    {Need::new_recording, SYS_mmap, {0, address, read_write, MAP_SHARED}},
    {Need::growing_files, SYS_openat, {AT_FDCWD, address, open_flags | O_RDWR}},
    {Need::growing_files, SYS_prlimit64, {0, RLIMIT_FSIZE, 0, address}},
    {writing_files, SYS_ftruncate, {descriptor, address}},
    {writing_files | reading_files, SYS_close, {descriptor}},
    {writing_files | Need::inspecting_files, SYS_fstat, {descriptor, address}},
    {reading_files, SYS_openat, {AT_FDCWD, address, open_flags | O_RDONLY}},
    {reading_files, SYS_read, {descriptor, address, 1}},
    {Need::inspecting_files | Need::loading_libraries, SYS_pread64, {descriptor, address, 1}},
    {Need::inspecting_files | Need::loading_libraries, SYS_newfstatat, {AT_FDCWD, address, address}},
    {Need::inspecting_files, SYS_readlinkat, {AT_FDCWD, address, address, 1}},
    {Need::loading_libraries, SYS_fstat, {descriptor, address}},
    {Need::loading_libraries, SYS_mmap, {0, address, PROT_READ | PROT_EXEC, MAP_PRIVATE}},
    {Need::loading_libraries | Need::new_thread, SYS_munmap, {address, address}},
    {Need::loading_libraries | Need::new_thread, SYS_mprotect, {address, address, read_write}},
    {Need::new_thread, SYS_mmap, {0, address, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK}},
    {Need::new_thread, SYS_clone, {thread_flags}},
    {Need::own_thread, SYS_futex, {address, FUTEX_WAIT_PRIVATE}},
    {Need::own_thread, SYS_futex, {address, FUTEX_WAKE_PRIVATE, 1}},
    {Need::own_thread, SYS_futex, {address, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME}},
    {Need::own_thread, SYS_madvise, {address, address, MADV_DONTNEED}},
    {Need::own_thread, SYS_exit},
    {Need::own_thread, SYS_exit_group},
};

bool has_any(Need one, Need other) noexcept { return (static_cast<unsigned>(one) & static_cast<unsigned>(other)) != 0; }

}  // namespace

bool meets(FilterSet filters, Need needs) noexcept {
  if (filters == 0) return true;
  // libc gets by if these fail, but makes them regardless.
  for (const long number : {clone3_call, long{SYS_rseq}, long{SYS_set_robust_list}}) {
    if (has_any(needs, Need::new_thread) && answer_to(filters, {number}) < Answer::refuses) return false;
  }
  return std::ranges::all_of(needed_calls, [&](const NeededCall& call) {
    const auto [first, second, third, fourth] = call.arguments;
    return !has_any(needs, call.needs) || allows(filters, {call.number, {first, second, third, fourth}});
  });
}

bool may_kill_a_thread(FilterSet filters) noexcept {
  constexpr long call_count = 512;
  for (long number = 0; number < call_count; ++number) {
    if (answer_to(filters, {number}) == Answer::kills_thread) return true;
  }
  return false;
}

}  // namespace profrt::sandbox

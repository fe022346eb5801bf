#include "runtime/sandbox/probe.h"

#include <linux/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <bit>

#include "runtime/os/memory.h"
#include "runtime/os/proc.h"
#include "runtime/os/signal_set.h"
#include "runtime/sandbox/calls.h"
#include "runtime/sandbox/filters.h"
#include "runtime/sandbox/thread_status.h"
#include "runtime/signals/kernel_action.h"

namespace profrt::sandbox {
namespace {

enum class Verdict : std::uint8_t { untried, fatal, refused, allowed };

/// Shared with the children.
struct Findings {
  std::array<std::atomic<Verdict>, runtime_calls.size()> calls;
  std::atomic<Verdict> sigreturn;
  std::atomic<Verdict> limit_core;
  std::atomic<Verdict> forbid_core;
  std::array<sock_filter, 6 * (runtime_calls.size() + 6)> program;
};

constinit std::atomic<bool> has_started{false};
constinit std::atomic<bool> was_filtered_at_start{false};
constinit std::atomic<std::uint32_t> filters_probed{0};
constinit std::atomic<FilterSet> stand_ins{0};

/// rt_sigreturn can only be tried from a real handler. Either way to send the signal may be forbidden itself.
bool returns_from_a_handler(const Findings& findings) noexcept {
  static constinit std::atomic<bool> has_run{false};
  struct sigaction action{};
  action.sa_handler = [](int) { has_run = true; };
  signals::set_kernel_action(SIGURG, action);
  os::change_mask(SIG_UNBLOCK, os::set_of(SIGURG));

  constexpr std::size_t timer_create = index_of_call(SYS_timer_create);
  if (findings.calls[timer_create] == Verdict::allowed) {
    sigevent event{};
    event.sigev_signo = SIGURG;
    int timer = 0;
    const itimerspec at_once{{}, {0, 1}};
    if (os::syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0 &&
        os::syscall(SYS_timer_settime, timer, 0, &at_once, nullptr) == 0) {
      for (int turn = 0; turn < 1'000'000 && !has_run; ++turn) arch::spin_pause();
    }
  }
  if (!has_run) os::syscall(SYS_tgkill, os::process_id(), os::thread_id(), SIGURG);
  return has_run;
}

/// The verdict is `fatal` while the call is under way, so that it stands if the child dies.
void attempt(std::atomic<Verdict>& verdict, const os::SystemCall& call) noexcept {
  if (verdict.exchange(Verdict::fatal) == Verdict::fatal) return;
  const long result = allows(filters_of_this_thread(), call) ? arch::enter_kernel(call.number, call.arguments) : -EPERM;
  verdict = result == -EPERM || result == -EACCES || result == -ENOSYS ? Verdict::refused : Verdict::allowed;
}

void try_remaining_calls(Findings& findings) noexcept {
  // Either of these keeps a fatal call from dumping core. A limit of 1 also holds for a dump into a pipe.
  const rlimit no_core{1, 1};
  attempt(findings.limit_core, {SYS_prlimit64, {0, RLIMIT_CORE, arch::to_word(&no_core)}});
  attempt(findings.forbid_core, {SYS_prctl, {PR_SET_DUMPABLE, 0}});
  for (std::size_t index = 0; index < runtime_calls.size(); ++index) {
    if (findings.calls[index] == Verdict::untried) attempt(findings.calls[index], runtime_calls[index].harmless());
  }
  findings.sigreturn = Verdict::fatal;
  if (returns_from_a_handler(findings)) findings.sigreturn = Verdict::allowed;
}

/// The child sends no SIGCHLD, and no wait but one with __WCLONE finds it.
bool run_child(Findings& findings) noexcept {
  if (!os::may_call(SYS_wait4, 1, &findings, __WCLONE)) return false;
  const long child = os::syscall(SYS_clone, 0);
  if (child == 0) {
    try_remaining_calls(findings);
    arch::syscall(SYS_exit_group, 0);
    arch::syscall(SYS_exit, 0);
    __builtin_trap();
  }
  return child > 0 && os::syscall(SYS_wait4, child, nullptr, __WCLONE, nullptr) == child;
}

/// It answers as the children found. Under a filter that kills, it takes any other call for fatal.
Program write_stand_in(Findings& findings, bool kills) noexcept {
  const Verdict usual = kills ? Verdict::fatal : Verdict::allowed;
  std::size_t size = 0;
  const auto emit = [&](unsigned code, std::uint32_t value, std::uint8_t if_not = 0) {
    findings.program[size++] = {static_cast<std::uint16_t>(code), 0, if_not, value};
  };
  const auto load = [&](std::size_t offset) { emit(BPF_LD | BPF_W | BPF_ABS, offset); };
  const auto answer = [&](Verdict verdict) {
    const bool is_fatal = verdict == Verdict::fatal;
    emit(BPF_RET | BPF_K, verdict == Verdict::allowed ? SECCOMP_RET_ALLOW
                          : is_fatal                  ? SECCOMP_RET_TRAP
                                                      : SECCOMP_RET_ERRNO);
  };
  const auto match = [&](const RuntimeCall& call, Verdict verdict) {
    // One use of a call must not fall through to the verdict on its others.
    if (verdict == usual && call.mask == 0) return;
    load(offsetof(seccomp_data, nr));
    emit(BPF_JMP | BPF_JEQ | BPF_K, call.number, call.mask != 0 ? 4 : 1);
    if (call.mask != 0) {
      static_assert(std::endian::native == std::endian::little);
      load(offsetof(seccomp_data, args) + call.selector * sizeof(std::uint64_t));
      emit(BPF_ALU | BPF_AND | BPF_K, call.mask);
      emit(BPF_JMP | BPF_JEQ | BPF_K, call.arguments[call.selector] & call.mask, 1);
    }
    answer(verdict);
  };
  for (std::size_t index = 0; index < runtime_calls.size(); ++index) match(runtime_calls[index], findings.calls[index]);
  match({SYS_rt_sigreturn}, findings.sigreturn);
  // Probing has just made the first two, and no program could end without the others.
  match({SYS_clone, {}, 0, CLONE_THREAD}, Verdict::allowed);
  for (const std::int16_t number : {SYS_wait4, SYS_exit, SYS_exit_group}) match({number}, Verdict::allowed);
  answer(usual);
  return {findings.program.data(), size};
}

/// What /proc says of a file once it is open, which from Linux 5.14 includes its inode. The filter may forbid stat.
[[gnu::noinline]] std::string_view describe(const char* link, std::span<char> buffer, int flags = O_RDONLY) noexcept {
  const os::File file(link, flags);
  base::Text<64> path;
  path << "/proc/thread-self/fdinfo/" << static_cast<std::uint32_t>(file.descriptor());
  return os::File(path.c_str()).read(buffer);
}

/// After unshare, the first child is the init of the new pid namespace, and once that ends there can be no other. Until
/// then, older kernels have the link lead nowhere.
bool could_child_be_init() noexcept {
  constexpr const char* link = "/proc/thread-self/ns/pid_for_children";
  char first[128];
  char second[128];
  return !describe(link, first, O_PATH | O_NOFOLLOW).empty() &&
         describe(link, first) != describe("/proc/thread-self/ns/pid", second);
}

void probe(bool may_fork) noexcept {
  const os::SignalsBlocked blocked;
  auto* const findings =
      static_cast<Findings*>(os::map_or_null(sizeof(Findings), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1));
  if (findings == nullptr) return;
  for (std::size_t round = 0; round < runtime_calls.size() + 3 && findings->sigreturn == Verdict::untried; ++round) {
    if (!may_fork || !run_child(*findings)) break;
  }
  if (findings->sigreturn == Verdict::untried) {
    // No child could be had. Most programs never make the calls that start a clock, so those are the likely victims.
    for (std::size_t index = 0; index < runtime_calls.size(); ++index) {
      const long number = runtime_calls[index].number;
      if (findings->calls[index] != Verdict::untried) continue;
      findings->calls[index] =
          number == SYS_perf_event_open || number == SYS_timer_create ? Verdict::refused : Verdict::allowed;
    }
    findings->sigreturn = Verdict::allowed;
  }
  const bool kills = findings->sigreturn == Verdict::fatal ||
                     std::ranges::any_of(findings->calls, [](Verdict each) { return each == Verdict::fatal; });
  const FilterSet stand_in = copy_filter(write_stand_in(*findings, kills));
  os::release(findings, sizeof *findings);
  stand_ins |= stand_in;
  (void)Restriction(stand_in, Reach::all_threads);
}

/// Of the calling thread's filters, those that no hook saw.
[[gnu::noinline]] std::uint32_t count_unseen_filters() noexcept {
  const std::optional<ThreadStatus> status = status_of_thread(0);
  const std::uint32_t count = status ? status->filter_count : os::syscall(SYS_prctl, PR_GET_SECCOMP) > 0 ? 1 : 0;
  std::uint32_t seen = 0;
  for (FilterSet rest = filters_of_this_thread() & ~stand_ins; rest != 0; rest &= rest - 1) ++seen;
  return count - std::min(count, seen);
}

}  // namespace

void probe_inherited_filters() noexcept {
  if (has_started.exchange(true)) return look_for_new_filters();
  // /proc comes before prctl, which a filter may forbid. The loader has already opened and read files under it.
  was_filtered_at_start = count_unseen_filters() != 0;
  if (was_filtered_at_start) probe(!could_child_be_init());
}

void look_for_new_filters() noexcept {
  if (!has_started || was_filtered_at_start || os::syscall(SYS_prctl, PR_GET_SECCOMP) <= 0) return;
  const std::uint32_t count = count_unseen_filters();
  if (count <= filters_probed) return;
  // A program that confines itself may well forbid new processes.
  probe(false);
  filters_probed = count;
}

bool can_be_probed() noexcept {
  constexpr int any_address = 4096;
  return os::may_call(SYS_clone, 0) && os::may_call(SYS_wait4, 1, nullptr, __WCLONE) &&
         os::may_call(SYS_rt_sigprocmask, SIG_BLOCK, any_address, any_address, sizeof(os::SignalSet)) &&
         os::may_call(SYS_mmap, nullptr, sizeof(Findings), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1) &&
         os::may_call(SYS_munmap) && os::may_call(SYS_openat, AT_FDCWD, any_address, O_RDONLY | os::File::own_flags) &&
         os::may_call(SYS_read) && os::may_call(SYS_close);
}

}  // namespace profrt::sandbox

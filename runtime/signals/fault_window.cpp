#include "runtime/signals/fault_window.h"

#include <atomic>

#include "runtime/libc/process.h"
#include "runtime/os/proc.h"
#include "runtime/os/try_lock.h"
#include "runtime/signals/kernel_action.h"

namespace profrt::signals {
namespace {

constexpr os::SignalSet sigbus = os::set_of(SIGBUS);
constexpr std::uint64_t lock_timeout_ns = 20'000'000;

enum class Habit : std::uint8_t { unknown, never_blocks, may_block };

struct ThreadState {
  Habit habit = Habit::unknown;
  bool is_open = false;
  bool is_open_against_hosts_will = false;
  bool has_deferred = false;
  // The parts of its siginfo that a sender can give. Static TLS is scarce.
  int code = 0;
  pid_t pid = 0;
  uid_t uid = 0;
  void* value = nullptr;
};

struct KernelAction {
  std::atomic<bool> is_installed{false};
  std::atomic<bool> is_ignored{false};
  std::atomic<bool> lock{false};
  // Under the lock.
  int borrowers = 0;
  int holders = 0;
  struct sigaction handler{};
  struct sigaction ignoring{};
};

[[PROFRT_SIGNAL_SAFE_TLS]] constinit thread_local ThreadState this_thread;
constinit KernelAction action;
constinit std::atomic<bool> any_thread_may_block{false};

/// Makes a change to `action`, and brings the kernel into line.
template <typename Change>
void update(Change change) noexcept {
  const os::SignalsBlocked blocked;
  const os::TryLock lock(action.lock, lock_timeout_ns);
  change();
  const bool is_lent = action.borrowers > 0 && action.holders == 0;
  set_kernel_action(SIGBUS, action.is_ignored && !is_lent ? action.ignoring : action.handler);
}

[[gnu::noinline, gnu::cold]] void count_borrower(int step) noexcept {
  update([&] { action.borrowers = std::max(action.borrowers + step, 0); });
}

[[gnu::cold]] bool borrow_handler() noexcept {
  if (!action.is_ignored.load(std::memory_order_relaxed)) return false;
  count_borrower(1);
  return true;
}

/// Under a filter, it is better to lose the sender than the signal.
[[gnu::noinline, gnu::cold]] void put_back(const siginfo_t& info) noexcept {
  if (!resend(SIGBUS, info)) os::syscall(SYS_tgkill, os::process_id(), os::thread_id(), SIGBUS);
}

[[gnu::noinline, gnu::cold]] void resend_deferred() noexcept {
  siginfo_t info{};
  info.si_signo = SIGBUS;
  info.si_code = this_thread.code;
  info.si_pid = this_thread.pid;
  info.si_uid = this_thread.uid;
  info.si_ptr = this_thread.value;
  this_thread.has_deferred = false;
  put_back(info);
}

void fence() noexcept { std::atomic_signal_fence(std::memory_order_seq_cst); }

}  // namespace

FaultWindow::FaultWindow() noexcept {
  ThreadState& thread = this_thread;
  if (thread.is_open || !action.is_installed.load(std::memory_order_relaxed)) return;
  is_outermost_ = true;
  borrows_handler_ = borrow_handler();
  thread.is_open = true;
  fence();
  if (thread.habit == Habit::never_blocks && !any_thread_may_block.load(std::memory_order_relaxed)) return;

  // A SIGBUS that is pending arrives before the call returns.
  thread.is_open_against_hosts_will = true;
  blocks_again_ = (os::change_mask(SIG_UNBLOCK, sigbus) & sigbus) != 0;
  thread.is_open_against_hosts_will = blocks_again_;
  if (blocks_again_ || thread.habit == Habit::unknown)
    thread.habit = blocks_again_ ? Habit::may_block : Habit::never_blocks;
}

FaultWindow::FaultWindow(os::SignalSet interrupted_mask) noexcept
    : is_outermost_(true), was_open_(this_thread.is_open), borrows_handler_(borrow_handler()) {
  this_thread.is_open = true;
  fence();
  if ((interrupted_mask & sigbus) == 0) return;
  this_thread.habit = Habit::may_block;
  os::change_mask(SIG_UNBLOCK, sigbus);
}

FaultWindow::~FaultWindow() {
  if (!is_outermost_) return;
  ThreadState& thread = this_thread;
  if (blocks_again_) os::change_mask(SIG_BLOCK, sigbus);
  fence();
  thread.is_open = was_open_;
  if (!was_open_) thread.is_open_against_hosts_will = false;
  fence();
  if (borrows_handler_) count_borrower(-1);
  if (thread.has_deferred && !was_open_) resend_deferred();
}

[[gnu::cold]] void install_fault_handler(const struct sigaction& handler, const struct sigaction* ignoring) noexcept {
  update([&] {
    action.handler = handler;
    if (ignoring != nullptr) action.ignoring = *ignoring;
    action.is_ignored = ignoring != nullptr;
  });
  action.is_installed = true;
}

bool are_faults_ignored() noexcept { return action.is_ignored; }

[[gnu::cold]] void hold_ignored_faults(bool holds) noexcept {
  if (action.is_ignored) update([&] { action.holders = std::max(action.holders + (holds ? 1 : -1), 0); });
}

[[gnu::cold]] void reset_fault_windows_after_fork() noexcept {
  this_thread.has_deferred = false;
  if (!action.is_installed) return;
  if (action.lock) action.lock = false;
  if (action.is_ignored) update([] { action.borrowers = action.holders = 0; });
}

[[gnu::cold]] bool defer_sent_sigbus(arch::SignalFrame frame) noexcept {
  ThreadState& thread = this_thread;
  auto& interrupted_mask = os::bits(frame.context->uc_sigmask);
  if (!thread.is_open_against_hosts_will && !os::is_runtimes_mask(interrupted_mask)) return false;
  if (thread.is_open) {
    thread.code = frame.info->si_code;
    thread.pid = frame.info->si_pid;
    thread.uid = frame.info->si_uid;
    thread.value = frame.info->si_ptr;
    thread.has_deferred = true;
    return true;
  }
  // It stays pending until our work ends and restores the host's mask.
  thread.habit = Habit::may_block;
  os::change_mask(SIG_BLOCK, sigbus);
  interrupted_mask |= sigbus;
  put_back(*frame.info);
  return true;
}

void note_that_thread_blocks_faults() noexcept { this_thread.habit = Habit::may_block; }

void note_that_any_thread_may_block_faults() noexcept { any_thread_may_block = true; }

}  // namespace profrt::signals

#include "integrations/launch/signal_relay.h"

#include <sys/wait.h>

#include <optional>

namespace profrt::launch {
namespace {

sigset_t only(int number) {
  sigset_t set{};
  sigaddset(&set, number);
  return set;
}

std::optional<siginfo_t> take_pending(const sigset_t& signals) {
  constexpr timespec at_once{};
  siginfo_t info{};
  return sigtimedwait(&signals, &info, &at_once) > 0 ? std::optional(info) : std::nullopt;
}

/// Some senders end a job one process at a time: systemd goes through a unit, and timeout(1) signals its child and then
/// the group. Their signal is given a moment to reach the rest.
timespec grace_period_for(int number) {
  const bool ends_a_job = number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT;
  return {0, ends_a_job ? 20'000'000 : 0};
}

}  // namespace

SignalRelay::Held::Held() {
  sigfillset(&signals);
  sigprocmask(SIG_BLOCK, &signals, &earlier_mask);
  // An inherited SIG_IGN would have the kernel discard the child's status.
  earlier_on_child = std::signal(SIGCHLD, SIG_DFL);
}

SignalRelay::Held::~Held() {
  while (take_pending(signals)) continue;
  restore();
}

void SignalRelay::Held::restore() const {
  std::signal(SIGCHLD, earlier_on_child);
  sigprocmask(SIG_SETMASK, &earlier_mask, nullptr);
}

void SignalRelay::prepare_child() const {
  // What went to the group before this child was in it has yet to be passed on.
  if (children_.empty()) sentinel_.forget();
  held_.restore();
}

bool SignalRelay::went_to_group(const siginfo_t& signal) const {
  if (!sentinel_.also_got(signal, grace_period_for(signal.si_signo))) return false;
  // Two in quick succession may have merged at the sentinel and not here. The second must not pass for a new one.
  if (signal.si_signo < SIGRTMIN) {
    while (const auto twin = take_pending(only(signal.si_signo))) static_cast<void>(sentinel_.also_got(*twin));
  }
  return true;
}

void SignalRelay::pass_on(const siginfo_t& signal) const {
  const bool was_sent = signal.si_code == SI_USER || signal.si_code == SI_QUEUE || signal.si_code == SI_TKILL;
  // The rest are this process's own business: news of a child, or the clock of a profiler.
  if (!was_sent && signal.si_code != SI_KERNEL) return;
  if (was_sent && (signal.si_pid == getpid() || signal.si_pid == sentinel_.pid())) return;

  const bool group_has_it = went_to_group(signal);
  for (const pid_t child : children_) {
    if (signal.si_pid == child || (group_has_it && getpgid(child) == getpgrp())) continue;
    if (signal.si_code == SI_QUEUE) {
      sigqueue(child, signal.si_signo, signal.si_value);
    } else {
      kill(child, signal.si_signo);
    }
  }
}

void SignalRelay::pass_on_pending() const {
  while (const auto signal = take_pending(held_.signals)) pass_on(*signal);
}

void SignalRelay::stop_with(pid_t child, int signal) const {
  sentinel_.wake_us_with(child);
  // Stopping would cancel a SIGCONT that has come meanwhile.
  if (const auto resumption = take_pending(only(SIGCONT))) {
    pass_on(*resumption);
  } else {
    const sigset_t stop = only(signal);
    std::raise(signal);
    sigprocmask(SIG_UNBLOCK, &stop, nullptr);
    sigprocmask(SIG_BLOCK, &stop, nullptr);
  }
  sentinel_.wake_us_with(0);
}

int SignalRelay::wait_for_one() {
  for (;;) {
    // These come first, since a SIGCONT among them outdates the news that a child has stopped.
    pass_on_pending();
    bool has_stopped = false;
    for (const pid_t child : children_) {
      int status = 0;
      if (checked(waitpid(child, &status, WNOHANG | WUNTRACED), "cannot wait for a process") == 0) continue;
      if (!WIFSTOPPED(status)) {
        std::erase(children_, child);
        return status;
      }
      stop_with(child, WSTOPSIG(status));
      has_stopped = true;
      break;
    }
    if (siginfo_t signal{}; !has_stopped && sigwaitinfo(&held_.signals, &signal) > 0) pass_on(signal);
  }
}

}  // namespace profrt::launch

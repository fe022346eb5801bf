#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>

#include "runtime/arch/signal_frame.h"
#include "runtime/signals/alternate_stack.h"
#include "runtime/signals/choice.h"
#include "runtime/signals/kernel_action.h"
#include "runtime/signals/unblockable.h"
#include "runtime/signals/virtual_mask.h"

namespace profrt::signals {

using SigactionFunction = int (*)(int, const struct sigaction*, struct sigaction*);
/// As pthread_sigmask: returns 0 or an error number.
using SigmaskFunction = int (*)(int, const sigset_t*, sigset_t*);

/// Shares signals with the host, which sees its handlers and masks as it set them.
///
/// As soon as the host shows an interest in the signal that carries the samples, by handling, ignoring or blocking it
/// or having one wait, they move to another (see choice.h). A signal that was ever used stays "claimed", since a late
/// sample may still come by it: our handler keeps receiving it and passes on what is not a sample, unless the kernel
/// can be left to discard it. SIGBUS is ours too, but is never hidden from a mask (see fault_window.h).
///
/// All of it is signal-safe. Zeroed memory is a router that has not started.
class Router {
 public:
  /// `on_claimed` handles claimed signals. `on_forwarded` gets SIGBUS and those whose handlers ask for an alternate
  /// stack, and must call `forward`. `has_hooks` says whether the host's calls reach `change_action` and `change_mask`.
  void start(Handler on_claimed, Handler on_forwarded, bool has_hooks) noexcept;
  /// Does nothing if there is one already. `signal` 0 leaves the choice to us.
  void claim_sampling_signal(int signal) noexcept;
  /// For the first tick of a thread that is armed from outside; see unblockable.h. 0 if there is none, or if with no
  /// hooks the thread's mask could not stay virtual.
  [[nodiscard]] int unblockable_signal() const noexcept {
    return has_hooks_ ? share_unblockable_signal(on_claimed_) : 0;
  }
  void after_fork() noexcept;
  /// The host is about to get a way round the hooks, so samples leave the fatal signals for good. It may come before
  /// `start`.
  void note_bypass() noexcept;
  /// The host is about to block these. Jumps and sigreturn undo that unseen, and only with the sentinel among them
  /// could a virtual mask follow.
  void note_block(os::SignalSet signals) noexcept;

  [[nodiscard]] bool has_started() const noexcept { return pid_.load() != 0; }
  /// False in a child of vfork, which shares our memory and must change none of it, and of a fork that no hook saw.
  [[nodiscard]] bool is_own_process() const noexcept;
  /// 0 until one is claimed.
  [[nodiscard]] int sampling_signal() const noexcept { return sampling_signal_.load(); }
  /// Whether the kernel has our handler for it, whatever the host sets.
  [[nodiscard]] bool is_intercepted(int signal) const noexcept;
  [[nodiscard]] bool host_handles(int signal) const noexcept;
  [[nodiscard]] bool wants_alternate_stack(int signal) const noexcept {
    return (actions_[signal].flags & SA_ONSTACK) != 0;
  }
  /// Whether the host would outlive a SIGIO, which the kernel sends in place of a real-time signal that finds no room.
  [[nodiscard]] static bool survives_queue_overflow() noexcept;

  /// The claimed signals that carry no samples any more, and that the host ignores.
  [[nodiscard]] os::SignalSet releasable() const noexcept;
  /// Leaves those to the kernel, except for `in_use`.
  void release_all_but(os::SignalSet in_use) noexcept;

  /// sigaction for the host.
  int change_action(int signal, const struct sigaction* wanted, struct sigaction* before,
                    SigactionFunction next) noexcept;
  /// pthread_sigmask for the host.
  int change_mask(VirtualMask& thread, int how, const sigset_t* wanted, sigset_t* before,
                  SigmaskFunction next) noexcept;

  /// The mask that the host sees.
  [[nodiscard]] os::SignalSet hosts_mask(const VirtualMask& thread, os::SignalSet real_mask) const noexcept;
  /// Takes note of the mask that the host wants, and returns the real one to go with it.
  [[nodiscard]] os::SignalSet hide(VirtualMask& thread, os::SignalSet hosts_mask) const noexcept;

  /// Call from the handler of a claimed signal that is no sample. If the host has it blocked, this really blocks it
  /// and returns true, and the caller must `resend` it so that it is pending.
  [[nodiscard]] bool defer(VirtualMask& thread, int signal, arch::SignalFrame frame) noexcept;

  /// Does what the host asked for this signal. If `is_kernel_frame`, a handler takes over the frame and this does not
  /// return; otherwise a sanitizer or another library is calling us with a copy.
  void forward(int signal, arch::SignalFrame frame, bool is_kernel_frame, const AlternateStack& stack) noexcept;

  /// Makes the signals that the host ignores really ignored, which exec passes on, and undoes that.
  void before_exec() noexcept;
  void after_failed_exec() noexcept;

 private:
  struct Action {
    std::atomic<void*> handler;
    std::atomic<os::SignalSet> mask;
    std::atomic<int> flags;

    void store(const struct sigaction& action) noexcept;
    [[nodiscard]] struct sigaction load() const noexcept;
  };

  void note_hosts_action(int signal) noexcept;
  void claim(int signal) noexcept;
  void install(int signal) noexcept;
  void reconsider_choice() noexcept;
  [[nodiscard]] bool is_claimed(int signal) const noexcept;
  [[nodiscard]] bool host_ignores(int signal) const noexcept;
  [[nodiscard]] os::SignalSet hideable(os::SignalSet hosts_mask) const noexcept;
  [[nodiscard]] struct sigaction for_kernel(const struct sigaction& hosts) const noexcept;

  Handler on_claimed_ = nullptr;
  Handler on_forwarded_ = nullptr;
  std::atomic<std::uint32_t> pid_{0};
  bool has_hooks_ = false;
  bool may_move_ = false;
  std::atomic<bool> is_bypassed_{false};
  std::atomic<int> sampling_signal_{0};
  std::atomic<os::SignalSet> claimed_{0};
  std::atomic<os::SignalSet> released_{0};
  std::atomic<os::SignalSet> received_{0};
  std::atomic<os::SignalSet> blocked_{0};
  /// What the host asked for, for each signal whose action in the kernel differs.
  std::array<Action, os::last_signal + 1> actions_{};
};

}  // namespace profrt::signals

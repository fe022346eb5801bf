#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>

#include "runtime/arch/signal_frame.h"
#include "runtime/signals/thread_mask.h"
#include "runtime/signals/thread_stack.h"

namespace profrt::signals {

using Handler = void (*)(int, siginfo_t*, void*);
using SigactionFunction = int (*)(int, const struct sigaction*, struct sigaction*);
/// As pthread_sigmask: returns 0 or an error number.
using SigmaskFunction = int (*)(int, const sigset_t*, sigset_t*);

/// The last resort for samples: a real-time signal, which never merges with one of the host's. Only the tick timer may
/// send it. The perf clock's would pile up while it is blocked, until the kernel ended the program with SIGIO.
inline constexpr int queued_signal = 61;

/// Shares signals with the host, which sees its handlers and masks as it set them.
///
/// Samples come by SIGURG, which is ignored by default, so a stray one harms nobody. Two signals of one number merge
/// while they are pending, and a sample could swallow one of the host's. So as soon as the host shows an interest in
/// SIGURG, by handling it or by having one wait, samples move to SIGWINCH, or if that is taken to `queued_signal`. A
/// signal that was ever used stays "claimed": our handler keeps receiving it, and passes on what is not a sample.
///
/// All of it is signal-safe. Zeroed memory is a router that has not started.
class Router {
 public:
  /// `on_claimed` handles claimed signals. `on_forwarded` must call `forward`. `signal` 0 leaves the choice to us.
  void start(int signal, Handler on_claimed, Handler on_forwarded) noexcept;
  void after_fork() noexcept;

  [[nodiscard]] bool has_started() const noexcept { return claimed_.load(std::memory_order_relaxed) != 0; }
  /// False in a child of vfork, which shares our memory and must change none of it, and of a raw fork.
  [[nodiscard]] bool is_own_process() const noexcept;
  [[nodiscard]] int sampling_signal() const noexcept { return sampling_signal_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_claimed(int signal) const noexcept;
  [[nodiscard]] bool host_handles(int signal) const noexcept;
  [[nodiscard]] bool wants_alternate_stack(int signal) const noexcept {
    return (actions_[signal].flags & SA_ONSTACK) != 0;
  }

  /// sigaction for the host.
  int change_action(int signal, const struct sigaction* wanted, struct sigaction* before,
                    SigactionFunction next) noexcept;
  /// pthread_sigmask for the host.
  int change_mask(ThreadMask& thread, int how, const sigset_t* wanted, sigset_t* before, SigmaskFunction next) noexcept;

  /// The mask that the host believes in.
  [[nodiscard]] os::SignalSet hosts_mask(const ThreadMask& thread, os::SignalSet real_mask) const noexcept;
  /// Takes note of the mask that the host wants, and returns the real one to go with it.
  [[nodiscard]] os::SignalSet hide(ThreadMask& thread, os::SignalSet hosts_mask) const noexcept;

  /// Call from the handler of a claimed signal that is no sample. If the host has it blocked, this really blocks it
  /// and returns true, and the caller must `resend` it so that it is pending.
  [[nodiscard]] bool park(ThreadMask& thread, int signal, arch::SignalFrame frame) noexcept;

  /// Sends a signal again, with its sender, to whichever of thread and process it was meant for.
  static void resend(int signal, siginfo_t& info) noexcept;

  /// Does what the host asked for this signal. If `is_kernel_frame`, a handler takes over the frame and this does not
  /// return; otherwise a sanitizer or another library is calling us with a copy.
  void forward(int signal, arch::SignalFrame frame, bool is_kernel_frame, const ThreadStack& stack) noexcept;

  /// Makes the signals that the host ignores really ignored, which exec passes on, and undoes that.
  void before_exec() noexcept;
  void after_failed_exec() noexcept;

 private:
  struct Action {
    std::atomic<void*> handler;
    std::atomic<os::SignalSet> mask;
    std::atomic<int> flags;

    void store(const struct sigaction& action) noexcept;
    void load(struct sigaction& action) const noexcept;
  };

  void claim(int signal) noexcept;
  void install_claimed(int signal) noexcept;
  void move_away_from(int signal) noexcept;
  [[nodiscard]] os::SignalSet hideable(os::SignalSet hosts_mask) const noexcept;
  [[nodiscard]] struct sigaction for_kernel(const struct sigaction& hosts) const noexcept;

  Handler on_claimed_ = nullptr;
  Handler on_forwarded_ = nullptr;
  std::uint32_t pid_ = 0;
  bool may_move_ = false;
  std::atomic<int> sampling_signal_{0};
  std::atomic<os::SignalSet> claimed_{0};
  /// What the host asked for, for each signal whose action in the kernel differs.
  std::array<Action, os::last_signal + 1> actions_{};
};

}  // namespace profrt::signals

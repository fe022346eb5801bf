#pragma once

// Keeping SIGBUS deliverable while the runtime touches a profile's mapping.
//
// The file can be cut short or fail at any moment, and the kernel ends a process that faults with SIGBUS blocked or
// ignored. The host's mask and its SIG_IGN are otherwise left really in force, so that its own faults end as they would
// unprofiled and no SIGBUS that it blocks or ignores interrupts its calls. All of it is signal-safe.

#include <csignal>

#include "runtime/arch/signal_frame.h"
#include "runtime/os/signal_set.h"

namespace profrt::signals {

/// Whether the signal is a SIGBUS that the interrupted instruction raised, and that it would raise again.
[[nodiscard]] inline bool is_fault(int signal, const siginfo_t& info) noexcept {
  return signal == SIGBUS && info.si_code > 0 && info.si_code != BUS_MCEERR_AO;
}

/// For its scope, a fault on the calling thread reaches our handler. Windows nest. One makes no system call in a thread
/// that has never blocked SIGBUS.
class FaultWindow {
 public:
  FaultWindow() noexcept;
  /// For the whole of a handler of ours, which interrupted code with this mask. sigreturn restores that.
  explicit FaultWindow(os::SignalSet interrupted_mask) noexcept;
  ~FaultWindow();
  FaultWindow(const FaultWindow&) = delete;
  FaultWindow& operator=(const FaultWindow&) = delete;

 private:
  bool is_outermost_ = false;
  bool was_open_ = false;
  bool blocks_again_ = false;
  bool borrows_handler_ = false;
};

/// Gives the kernel `handler` for SIGBUS; or, if the host ignores it, `ignoring`, and `handler` only within windows.
void install_fault_handler(const struct sigaction& handler, const struct sigaction* ignoring) noexcept;
/// Whether windows must borrow the handler.
[[nodiscard]] bool are_faults_ignored() noexcept;
/// While any thread holds it, an ignored SIGBUS stays ignored, so that a new image inherits that.
void hold_ignored_faults(bool holds) noexcept;
void reset_fault_windows_after_fork() noexcept;

/// Call from the handler with a SIGBUS that is no fault. If it arrived only because of us, or in the midst of our
/// work, this arranges for it to come again afterwards, and returns true.
[[nodiscard]] bool defer_sent_sigbus(arch::SignalFrame frame) noexcept;

/// From now on windows must ask the kernel for the mask, in the calling thread or in all.
void note_that_thread_blocks_faults() noexcept;
void note_that_any_thread_may_block_faults() noexcept;

}  // namespace profrt::signals

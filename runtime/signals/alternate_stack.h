#pragma once

#include <csignal>
#include <cstdint>

#include "runtime/arch/signal_frame.h"
#include "runtime/os/memory.h"

namespace profrt::signals {

/// One thread's alternate signal stack, as the kernel has it and as the host sees it.
///
/// The kernel always has ours, so a sample never takes a byte of a host's stack, however small or full that is. The
/// host's handlers that ask for SA_ONSTACK therefore start on ours too, and `place` moves their frame to where the
/// kernel would have put it. All of it is signal-safe.
class AlternateStack {
 public:
  /// Makes `own` the kernel's alternate stack. In a signal handler, `restored` is the one that sigreturn will install.
  void install(os::AddressRange own, stack_t* restored) noexcept;
  /// Gives the kernel the host's stack again. False if ours is still in use, and must never be given to another thread.
  [[nodiscard]] bool uninstall() noexcept;

  [[nodiscard]] os::AddressRange own() const noexcept { return own_; }
  [[nodiscard]] bool host_has_one() const noexcept { return !hosts_.empty(); }

  [[nodiscard]] bool is_on_hosts() const noexcept { return hosts_.contains(arch::stack_pointer()); }

  /// sigaltstack for the host. Returns 0 or a negative error number.
  [[nodiscard]] long change(const stack_t* wanted, stack_t* before) noexcept;

  /// The frame, moved if need be, for a handler of the host's.
  [[nodiscard]] arch::SignalFrame place(arch::SignalFrame frame, bool wants_alternate_stack) const noexcept;

 private:
  os::AddressRange own_;
  os::AddressRange hosts_;
  bool was_installed_ = false;
};

}  // namespace profrt::signals

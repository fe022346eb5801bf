#pragma once

#include "runtime/os/signal_set.h"

namespace profrt::signals {

/// A signal that the kernel never sends, so programs block it only when they block everything.
inline constexpr os::SignalSet sentinel = os::set_of(SIGSTKFLT);

/// The signals of ours that one thread of the host sees as blocked, although they are not.
///
/// sigreturn, siglongjmp and setcontext change the mask behind our back, mostly between "everything blocked" and "next
/// to nothing". So there is one virtual mask for each, and the real mask's `sentinel` says which is in force.
/// Signal-safe.
class VirtualMask {
 public:
  [[nodiscard]] os::SignalSet hidden(os::SignalSet real_mask) const noexcept {
    return (real_mask & sentinel) != 0 ? ~open_with_sentinel_ : hidden_without_sentinel_;
  }

  /// Of the signals in `ours`, the host now blocks those in `hosts_mask`.
  void set(os::SignalSet hosts_mask, os::SignalSet ours) noexcept {
    if ((hosts_mask & sentinel) != 0) {
      open_with_sentinel_ = ours & ~hosts_mask;
    } else {
      hidden_without_sentinel_ = ours & hosts_mask;
    }
  }

  /// For a thread whose real mask is so far the whole truth.
  void start_from(os::SignalSet real_mask) noexcept { set(real_mask & sentinel, ~real_mask); }

  friend bool operator==(const VirtualMask&, const VirtualMask&) = default;

  /// The signals of ours that really are blocked for now, because one from somebody else is waiting for the host.
  os::SignalSet deferred = 0;

 private:
  os::SignalSet open_with_sentinel_ = 0;
  os::SignalSet hidden_without_sentinel_ = 0;
};

}  // namespace profrt::signals

#pragma once

#include "runtime/os/signal_set.h"

namespace profrt::signals {

/// A signal that the kernel never sends, so programs block it only when they block everything.
inline constexpr os::SignalSet witness = os::set_of(SIGSTKFLT);

/// The signals of ours that one thread of the host believes to be blocked, although they are not.
///
/// sigreturn, siglongjmp and setcontext change the mask behind our back, mostly between "everything blocked" and "next
/// to nothing". So there is one belief for each, and the real mask's `witness` says which is in force. Signal-safe.
class ThreadMask {
 public:
  [[nodiscard]] os::SignalSet hidden(os::SignalSet real_mask) const noexcept {
    return (real_mask & witness) != 0 ? ~open_with_witness_ : hidden_without_witness_;
  }

  /// Of the signals in `ours`, the host now blocks those in `hosts_mask`.
  void believe(os::SignalSet hosts_mask, os::SignalSet ours) noexcept {
    if ((hosts_mask & witness) != 0) {
      open_with_witness_ = ours & ~hosts_mask;
    } else {
      hidden_without_witness_ = ours & hosts_mask;
    }
  }

  friend bool operator==(const ThreadMask&, const ThreadMask&) = default;

  /// The signals of ours that really are blocked for now, because one from somebody else is waiting for the host.
  os::SignalSet parked = 0;

 private:
  os::SignalSet open_with_witness_ = 0;
  os::SignalSet hidden_without_witness_ = 0;
};

}  // namespace profrt::signals

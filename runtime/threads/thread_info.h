#pragma once

#include <linux/prctl.h>

#include <array>
#include <cstdint>

#include "runtime/os/syscall.h"

namespace profrt::threads {

using ThreadName = std::array<char, 16>;

[[nodiscard]] inline ThreadName own_thread_name() noexcept {
  ThreadName name{};
  os::syscall(SYS_prctl, PR_GET_NAME, name.data());
  return name;
}

/// Whose samples a stream holds.
struct ThreadInfo {
  std::uint32_t number = 0;  ///< Unlike a tid, never given to another thread of the process.
  std::uint32_t tid = 0;
  std::uint32_t thread_class = 0;  ///< The same for threads with the same start routine; 0 for a process's first.
  ThreadName name{};
  ThreadName inherited_name{};  ///< Its creator's. Empty if that is not known, or once it has had another.

  [[nodiscard]] bool has_inherited_name() const noexcept { return name[0] != '\0' && name == inherited_name; }

  /// For the thread itself to call.
  void read_name() noexcept {
    name = own_thread_name();
    if (name != inherited_name) inherited_name = {};
  }

  friend bool operator==(const ThreadInfo&, const ThreadInfo&) = default;
};

}  // namespace profrt::threads

#pragma once

// A signal does not say whether it was sent to one process or to its whole group. So a launcher keeps one more process
// in the group, the sentinel, which blocks every signal and does nothing else. A signal that is pending there too went
// to the group, and the launcher's children have it already.
//
// A group of their own for the children would need no sentinel, but would take the terminal from the rest of a
// pipeline.

#include <sys/types.h>

#include <array>
#include <csignal>
#include <ctime>

#include "integrations/launch/descriptor.h"

namespace profrt::launch {

class GroupSentinel {
 public:
  /// The caller must have blocked the signals that it will ask about.
  GroupSentinel();
  GroupSentinel(const GroupSentinel&) = delete;
  GroupSentinel& operator=(const GroupSentinel&) = delete;
  ~GroupSentinel();

  [[nodiscard]] pid_t pid() const { return pid_; }

  /// Whether the sentinel has this signal from the same sender, or gets it within `timeout`. It then has it no longer.
  [[nodiscard]] bool also_got(const siginfo_t& signal, timespec timeout = {}) const;

  /// Drops every signal that it has had so far. A forked child may call this.
  void forget() const;

  /// Has it continue this process whenever `child` is not stopped, until the next call. 0 ends that.
  void wake_us_with(pid_t child) const;

 private:
  struct Request;
  explicit GroupSentinel(std::array<int, 2> sockets);
  [[nodiscard]] siginfo_t ask(const Request& request) const;
  [[noreturn]] static void serve(int socket, pid_t launcher);

  Descriptor socket_;
  pid_t pid_;
};

}  // namespace profrt::launch

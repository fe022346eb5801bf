#pragma once

#include <sys/types.h>

#include <csignal>
#include <vector>

#include "integrations/launch/group_sentinel.h"

namespace profrt::launch {

/// While it lives, this process stands in for its children. Each signal that is sent here reaches them once, and none
/// ends this process. It stops when one of them does, and goes on with it.
class SignalRelay {
 public:
  /// Call it in a forked child, before exec, for the signal state that this process had.
  void prepare_child() const;

  void add(pid_t child) { children_.push_back(child); }
  [[nodiscard]] std::size_t child_count() const { return children_.size(); }

  /// Waits until a child ends, and returns its wait status.
  [[nodiscard]] int wait_for_one();

 private:
  /// Blocks signals, so that they wait to be collected. Those that are left at the end were meant for a child.
  struct Held {
    Held();
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held();
    void restore() const;

    sigset_t signals{};
    sigset_t earlier_mask{};
    void (*earlier_on_child)(int) = SIG_DFL;
  };

  void pass_on(const siginfo_t& signal) const;
  void pass_on_pending() const;
  [[nodiscard]] bool went_to_group(const siginfo_t& signal) const;
  void stop_with(pid_t child, int signal) const;

  Held held_;
  GroupSentinel sentinel_;
  std::vector<pid_t> children_;
};

}  // namespace profrt::launch

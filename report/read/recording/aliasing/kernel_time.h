#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "report/read/recording/aliasing/observation.h"

namespace profrt::reading::aliasing {

struct Share;

/// Corrects the stacks of kernel time where a thread works in step with the kernel's tick.
///
/// Only a tick can give kernel time a stack, and it sees the same few points of such a loop for ever. The perf clock
/// sees all of the loop, but only its user code and the ends of its system calls. So each thread's kernel time is held
/// back for a window of some seconds, and passed on as it came unless those samples show that the ticks were wrong.
class KernelTime {
 public:
  using Sink = std::function<void(const Sample&)>;
  /// Gives the stack for time that lies somewhere under `caller`, by way of one of `next_frames`.
  using UnplacedStack = std::function<std::uint32_t(std::uint32_t caller, const std::set<std::uint32_t>& next_frames)>;
  /// Gives what all of some contexts share.
  using CommonContext = std::function<Context(const std::set<Context>&)>;

  /// `stacks` may grow meanwhile.
  KernelTime(std::uint64_t tick_ns, const std::vector<model::Stack>& stacks, UnplacedStack unplaced_stack,
             CommonContext common_context, Sink sink)
      : tick_ns_(tick_ns),
        stacks_(stacks),
        unplaced_stack_(std::move(unplaced_stack)),
        common_context_(std::move(common_context)),
        sink_(std::move(sink)) {}

  /// Takes every sample, with its SampleFlags.
  void add(const Sample& sample, std::uint64_t flags);
  /// Passes on all that is held back.
  void flush();

  /// The kernel time whose stacks do not come from ticks.
  [[nodiscard]] std::uint64_t moved_ns() const { return moved_ns_; }

 private:
  struct Held {
    std::vector<Observation> observations;
    std::size_t in_kernel = 0;  ///< Those that are not of user code.
    std::uint32_t unsampled_stack = none;
  };

  void judge(std::uint32_t thread, Window window, unsigned cuts_left);
  void emit(std::uint32_t thread, const Observation& each);
  void pass_on(std::uint32_t thread, Window window, bool trusts_ticks);
  void deal_out(std::uint32_t thread, Window window, const std::vector<Share>& shares);

  std::uint64_t tick_ns_;
  const std::vector<model::Stack>& stacks_;
  UnplacedStack unplaced_stack_;
  CommonContext common_context_;
  Sink sink_;
  std::map<std::uint32_t, Held> threads_;
  std::size_t held_ = 0;
  std::uint64_t moved_ns_ = 0;
};

}  // namespace profrt::reading::aliasing

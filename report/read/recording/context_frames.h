#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>

#include "report/read/recording/tables.h"

namespace profrt::reading {

/// Turns the runtime's own labels into the frames that they stand for: the stack that spawned a task, and the
/// declaration, tactic and phase that `lean` was checking.
class ContextFrames {
 public:
  ContextFrames(const Recording& recording, Tables& tables) : recording_(recording), tables_(tables) {}

  /// The sample with those frames at the root of its stack, and without those labels.
  [[nodiscard]] Sample apply(Sample sample);

 private:
  /// Frames to put outside a stack's own.
  struct Graft {
    std::uint32_t base = none;
    std::uint32_t entry = none;  ///< If there is one, it and the frames outside it go.
  };

  struct Context {
    std::uint32_t shown_labels = none;
    Graft spawner;
    Graft checking;
  };

  [[nodiscard]] const Context& context_of(std::uint32_t region, std::uint32_t labels);
  [[nodiscard]] Graft read_spawner(std::string_view value);
  [[nodiscard]] Graft read_checking(std::uint32_t region, std::map<std::string, std::string>& labels);
  [[nodiscard]] std::uint32_t checkers_frame(std::uint64_t return_address);
  /// `none` if the stack lacks the entry.
  [[nodiscard]] std::uint32_t grafted(std::uint32_t stack, Graft graft);

  const Recording& recording_;
  Tables& tables_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Context> contexts_;
  std::map<std::uint64_t, std::uint32_t> checkers_frames_;
  /// By base and entry, and then by stack.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::unordered_map<std::uint32_t, std::uint32_t>> grafted_;
};

}  // namespace profrt::reading

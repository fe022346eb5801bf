#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/model/identities.h"
#include "report/model/profile.h"

namespace profrt::transform {

/// The *tail* of each stack: its frames beneath the last of the user's own code. Far fewer differ than stacks do.
/// A long one leaves out repeats: Lean can put thousands of calls of `lean_apply_1` beneath the frame that tells.
class Tails {
 public:
  explicit Tails(const model::Profile& profile);

  /// `none` if the stack ends in the user's code, or has none.
  [[nodiscard]] model::Id of(model::Id stack) const { return tail_of_stack_[stack]; }
  [[nodiscard]] std::size_t size() const { return tails_.size(); }
  /// Outermost first. Of a very long tail, only the innermost.
  [[nodiscard]] std::vector<model::Id> frames(model::Id tail) const;
  /// As the patterns of languages/mistake.h see it.
  [[nodiscard]] std::string text(model::Id tail) const;

 private:
  /// About a tail's last frame.
  struct End {
    std::uint32_t depth = 0;
    bool can_be_dropped = false;  ///< It is far down, and the tail has another like it.
  };

  model::Id extend(model::Id tail, model::Id frame, model::StackInterner& interner);

  const model::Profile& profile_;
  std::vector<model::Stack> tails_;
  std::vector<End> ends_;
  std::vector<model::Id> tail_of_stack_;
};

}  // namespace profrt::transform

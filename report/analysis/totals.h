#pragma once

// Sums over a profile's samples. All take time linear in its size.

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "report/model/profile.h"

namespace profrt::analysis {

using model::Id;
using model::none;

[[nodiscard]] std::uint64_t total_weight(std::span<const model::Sample> samples);

[[nodiscard]] bool is_wait_marker(const model::Function& function);

/// The stack whose function a sample counts against: its own, or the one that waited.
[[nodiscard]] Id self_stack(const model::Profile& profile, const model::Sample& sample);

struct FunctionTotals {
  std::uint64_t self = 0;          ///< A wait counts against the function that waited, not against `[waiting]`.
  std::uint64_t total = 0;         ///< A recursive function counts once a sample.
  std::uint64_t self_waiting = 0;  ///< The part of `self` in which it was blocked.
  std::uint64_t self_ready = 0;    ///< The part in which it had no processor.
};

/// One for each function. `samples` are the profile's, or its base's.
[[nodiscard]] std::vector<FunctionTotals> function_totals(const model::Profile& profile,
                                                          std::span<const model::Sample> samples);

/// A function with its loops and closures: its name and file.
using Definition = std::pair<std::string_view, Id>;
[[nodiscard]] Definition definition_of(const model::Function& function);

/// Where a stack last is in the user's code. Both are stacks.
struct UserCall {
  Id site = none;
  Id callee = none;  ///< What the site calls, if the stack goes on.
};

/// That of each stack.
class UserCalls {
 public:
  explicit UserCalls(const model::Profile& profile) : profile_(profile) {}

  [[nodiscard]] UserCall operator[](Id stack) const;

 private:
  const model::Profile& profile_;
  mutable std::vector<UserCall> table_;
};

struct UserCharges {
  /// For each of the user's functions, its own and that of the libraries it called.
  std::vector<std::uint64_t> weights;
  std::uint64_t in_libraries = 0;  ///< The part of their sum that is the libraries'.
};

[[nodiscard]] UserCharges user_charges(const model::Profile& profile, std::span<const model::Sample> samples);

/// For each region, the weight inside it and the regions nested in it.
[[nodiscard]] std::vector<std::uint64_t> region_weights(const model::Profile& profile);

/// Tells a change from the noise of sampling, in a profile that has a base.
class Noise {
 public:
  explicit Noise(const model::Profile& profile);

  /// Three standard deviations of the sampling error in the difference between two such weights. Between copies of one
  /// recording, `shared` is their weight in Base::shared, which has no error. Without it the margin may be too wide.
  [[nodiscard]] double margin(std::uint64_t before, std::uint64_t after, std::uint64_t shared = 0) const;
  [[nodiscard]] bool explains(std::uint64_t before, std::uint64_t after, std::uint64_t shared = 0) const;

  /// The weight that one sample stands for; 0 where every event was recorded. A weight's variance is it times this.
  double quantum_before;
  double quantum_after;

 private:
  bool is_nested_ = false;
  std::uint64_t most_unshared_ = UINT64_MAX;  ///< Of any weight of the base.
};

}  // namespace profrt::analysis

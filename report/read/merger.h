#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "report/model/builder.h"
#include "report/model/slicer.h"

namespace profrt::reading {

/// When something ran, by the calendar.
struct Span {
  std::uint64_t start_unix_ns = 0;
  std::uint64_t duration_ns = 0;
};

/// Where each span starts on a timeline that begins with the earliest and skips the time in which none ran.
[[nodiscard]] std::vector<std::uint64_t> lay_out(std::span<const Span> spans);

/// Gathers profiles into one, which has the sample types that all of them have.
class Merger {
 public:
  Merger(model::Profile& profile, std::uint64_t slice_ns) : builder_(profile), slicer_(slice_ns) {}

  [[nodiscard]] model::Builder& builder() { return builder_; }

  /// Adds all of `part` but its tables: its samples refer to the builder's stacks and regions already. Its times are
  /// on the common timeline. Throws model::Failure if it is weighed by another metric than the earlier parts.
  void add(model::Profile part);

  void finish();

 private:
  void add_sample_types(const model::Profile& part);

  model::Builder builder_;
  model::Slicer slicer_;
  std::map<std::uint64_t, std::int64_t> heap_changes_;  ///< By time.
};

}  // namespace profrt::reading

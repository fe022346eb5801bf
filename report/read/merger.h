#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "report/model/builder.h"
#include "report/model/slicer.h"

namespace profrt::reading {

/// Gathers profiles into one, which has the sample types that all of them have.
class Merger {
 public:
  /// `has_all_metrics` says that the parts have not been cut down to one metric.
  Merger(model::Profile& profile, std::uint64_t slice_ns, bool has_all_metrics = false)
      : builder_(profile), slicer_(slice_ns), has_all_metrics_(has_all_metrics) {}

  [[nodiscard]] model::Builder& builder() { return builder_; }

  /// Adds all of `part` but its tables: its samples refer to the builder's stacks and regions already. Its times are
  /// on the common timeline. Throws model::Failure if it shares no metric with the earlier parts.
  void add(model::Profile part);

  /// Adds to the heap over time, up to and including `last_ns`.
  void add_heap(std::span<const model::HeapPoint> points, std::uint64_t last_ns);

  void finish();

 private:
  void add_sample_types(const model::Profile& part);

  model::Builder builder_;
  model::Slicer slicer_;
  bool has_all_metrics_;
  std::map<std::uint64_t, std::int64_t> heap_changes_;  ///< By time.
};

}  // namespace profrt::reading

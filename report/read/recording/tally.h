#pragma once

#include <vector>

#include "report/read/recording/recording.h"

namespace profrt::reading {

/// Counts a recording's samples as they are read, for the statistics of its sample types.
class Tally {
 public:
  explicit Tally(const Recording& recording) : recording_(recording) {}

  void add(const Sample& sample);

  [[nodiscard]] std::vector<model::SampleType> sample_types() const;

 private:
  [[nodiscard]] FrameKind root_of(std::uint32_t stack);
  [[nodiscard]] model::ProfileStats with_process_totals(model::ProfileStats stats) const;

  const Recording& recording_;
  std::vector<FrameKind> roots_;  ///< For each stack, the kind of its outermost frame.
  model::ProfileStats cpu_;
  model::ProfileStats wall_;
  model::ProfileStats heap_;
};

}  // namespace profrt::reading

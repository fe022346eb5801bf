#pragma once

#include <cstdint>
#include <vector>

#include "report/model/identities.h"
#include "report/model/profile.h"

namespace profrt::model {

inline constexpr std::uint64_t finest_slice_ns = 1'000'000;
/// Longer than any run, for reports that have no timeline.
inline constexpr std::uint64_t endless_slice_ns = finest_slice_ns << 40;

/// Sums samples that differ only by their time within a slice. Slices double in length whenever there are too many
/// sums, so memory follows the number of distinct stacks and not the length of the run. Heap samples, each with its own
/// values, stay apart until `compact`.
class Slicer {
 public:
  explicit Slicer(std::uint64_t slice_ns, std::size_t limit = 1 << 21) : slice_ns_(slice_ns), limit_(limit) {}

  void add(const Sample& sample);

  /// Adds another slicer's sums. The first such batch is kept as it is, so that it is not held twice.
  void add(std::vector<Sample> sums);

  /// Makes slices at least this long.
  void widen_to(std::uint64_t slice_ns);

  [[nodiscard]] std::uint64_t slice_ns() const { return slice_ns_; }

  /// The sums, in no order: `compact` sorts them.
  [[nodiscard]] std::vector<Sample> take();

 private:
  struct Identity {
    static std::uint64_t hash(const Sample& sample);
    static bool equal(const Sample& a, const Sample& b);
  };

  void sum(Sample sample);

  std::uint64_t slice_ns_;
  std::size_t limit_;
  std::uint64_t latest_ns_ = 0;
  std::vector<Sample> sums_;
  Interner<Sample, Identity> index_;
};

/// Drops table entries that no sample refers to, sums samples that have become alike, and sorts them by time.
void compact(Profile& profile);

}  // namespace profrt::model

#pragma once

#include <map>
#include <string>
#include <tuple>

#include "report/model/builder.h"

namespace profrt::serve {

/// A sum of profiles, with no times. Threads count by name and processes not at all, since a scraper would keep a
/// series for each id.
class ProfileSum {
 public:
  enum class Part : std::uint8_t { all, allocations, all_negated };

  explicit ProfileSum(model::Metric metric);
  ProfileSum(const ProfileSum&) = delete;
  ProfileSum& operator=(const ProfileSum&) = delete;

  void add(model::Profile profile, Part part = Part::all);

  [[nodiscard]] model::Profile& profile() { return sum_; }

 private:
  model::Profile sum_;
  model::Builder builder_{sum_};
  std::map<std::string, model::Id> threads_;
  /// By stack, thread, region and labels.
  std::map<std::tuple<model::Id, model::Id, model::Id, model::Id>, model::Id> rows_;
};

}  // namespace profrt::serve

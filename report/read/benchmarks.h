#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>

#include "report/model/profile.h"
#include "report/read/names/store.h"
#include "report/read/recording/recording.h"

namespace profrt::reading {

/// Gives each recording the results that libtest or criterion had for it. They are kept with the run's names, since
/// criterion overwrites its own in the next run.
class TimingLoader {
 public:
  /// `libtest_output` is a file with what libtest printed in these runs. Throws model::Failure if it cannot be read.
  TimingLoader(Store& store, const std::optional<std::filesystem::path>& libtest_output);

  /// Adds to `part`, whose one process starts at `start_ns`. `tables` has the functions that were named so far.
  void add(const Process& process, std::uint64_t start_ns, const model::Profile& tables, model::Profile& part);

 private:
  void find_criterion_results(const Process& process, const model::Profile& tables);

  Store& store_;
  std::vector<Timing> libtest_timings_;
  std::set<std::uint64_t> runs_;
  std::size_t functions_seen_ = 0;
  std::set<std::string> criterion_programs_;
};

}  // namespace profrt::reading

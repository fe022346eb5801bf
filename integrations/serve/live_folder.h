#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>

#include "integrations/serve/profile_sum.h"
#include "report/pipeline/request.h"
#include "report/read/inputs.h"

namespace profrt::serve {

/// The program was not recorded in the mode that was asked for.
class NoSuchMode : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Makes reports of a folder that is being written. Each throws NoSuchMode or model::Failure. One thread uses it at a
/// time.
class LiveFolder {
 public:
  LiveFolder(std::filesystem::path folder, symbolize::Options symbols)
      : folder_(std::move(folder)), symbols_(std::move(symbols)) {}

  /// Adds the samples of a range of Unix time, in the sum's metric.
  void add_time(ProfileSum& sum, model::TimeRange range);

  /// Adds what is live now, and all that was ever allocated. Scrapers subtract one such profile from the next, so its
  /// allocations must not shrink as the ring drops its oldest files: those are summed up here first.
  void add_heap(ProfileSum& sum);

  /// Once the heap has been asked for, sums up files before the ring removes them. Call it several times a second.
  void keep_up();

  /// Throws model::NoSample if the last minutes have none.
  [[nodiscard]] std::string page(std::uint64_t last_ns, const writing::PageOptions& options);

  /// Throws NoSuchMode unless some process records the metric.
  void require(model::Metric metric);

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }

 private:
  /// Returns the files that are left.
  reading::Inputs sum_finished();
  [[nodiscard]] std::optional<model::Profile> read(const reading::Inputs& inputs, model::Metric metric,
                                                   const model::Period& period = {});

  std::filesystem::path folder_;
  symbolize::Options symbols_;
  std::set<std::string> warnings_;  ///< Those that have been said.
  /// The allocations in the files that have stopped changing, and those files.
  std::unique_ptr<ProfileSum> past_;
  std::set<std::filesystem::path> summed_;
  std::uint64_t next_summing_unix_ns_ = model::never_ns;
};

}  // namespace profrt::serve

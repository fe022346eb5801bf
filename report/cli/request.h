#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <vector>

#include "report/cli/format.h"
#include "report/filter/select.h"
#include "report/load/load.h"
#include "report/output/views.h"

namespace profrt::cli {

/// The command line is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// All that a command line asks for.
struct Request {
  std::vector<std::filesystem::path> paths;
  std::optional<std::filesystem::path> base;
  symbolize::Options symbols;
  std::optional<std::filesystem::path> bench_output;
  bool keep_names = false;  ///< And write no report.

  filter::Selection selection;
  load::TimeRange range;
  std::optional<model::Metric> metric;
  bool idle_threads = false;
  bool full = false;
  bool just_my_code = false;
  std::vector<filter::Pattern> hide;

  const Format* format = nullptr;
  std::optional<std::filesystem::path> output;
  bool open = false;
  bool with_arguments = false;

  output::Layout layout;
  std::optional<filter::Pattern> callers;
  bool lines = false;
  std::vector<output::Breakdown> breakdowns;
};

/// Nothing if the command line asked for help or the version, which is then printed. Throws UsageError.
[[nodiscard]] std::optional<Request> parse(int argc, const char* const* argv);

}  // namespace profrt::cli

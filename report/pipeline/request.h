#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "report/pipeline/formats.h"
#include "report/read/load.h"
#include "report/transform/select.h"
#include "report/write/terminal/views.h"
#include "report/write/writers.h"

namespace profrt::pipeline {

/// The report that is wanted of some profiles.
struct Request {
  symbolize::Options symbols;
  std::optional<std::filesystem::path> bench_output;
  reading::OnProgress on_progress = [](const std::string&) {};

  transform::Selection selection;
  model::Period period;
  std::optional<model::Period> base_period;  ///< If it is not the same.
  std::optional<model::Metric> metric;
  bool idle_threads = false;
  bool full = false;
  bool just_my_code = false;
  bool no_inlined = false;
  std::vector<std::string> roots;
  std::vector<transform::Pattern> hide;

  const Format* format = &format_named("text");
  bool with_arguments = false;
  std::optional<double> fail_over_percent;
  writing::PageOptions page;

  writing::Layout layout;
  std::optional<transform::Pattern> callers;
  std::optional<transform::Pattern> annotate;
  bool instructions = false;  ///< With `annotate`.
  bool lines = false;
  bool why = false;
  std::vector<writing::Breakdown> breakdowns;
  std::vector<std::string> label_keys;  ///< To list totals by. Printable.
};

}  // namespace profrt::pipeline

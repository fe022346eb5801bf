#pragma once

// What a report has to tell its reader beside the profile. Code looks at a warning's kind; only writers make prose.

#include <cstdint>
#include <string>
#include <vector>

#include "format/diagnostic.h"

namespace profrt::model {

struct Warning {
  /// Each is followed by its arguments. Saved profiles hold these numbers, so add kinds at the end.
  enum class Kind : std::uint8_t {
    quoted,                    ///< The words of the symbolizer, or of the release that saved a profile.
    runtime,                   ///< None: see `diagnostic`.
    file_cut_short,            ///< The file, and the bytes that are missing.
    file_damaged,              ///< The file.
    file_unreadable,           ///< The error.
    folder_unreadable,         ///< The folder, and the cause.
    saved_file_left_out,       ///< The file.
    stripped_modules,          ///< Their names.
    names_not_kept,            ///< None.
    coarse_time_range,         ///< The length of a slice.
    nothing_matches,           ///< The error that it would be, were there no other way to go on.
    metric_is_empty,           ///< The metric.
    mode_not_shared,           ///< The mode.
    compared_with_itself,      ///< The folder.
    base_has_other_arguments,  ///< The base's file.
    batches_left_out,          ///< Their weight, and advice.
    benchmark_on_one_side,     ///< The benchmarks.
    iterations_not_counted,    ///< The benchmarks, and advice.
    in_step_with_tick,         ///< None.
    no_process_matches,        ///< The error that it would be. None once command lines have been removed.
    processes_have_no_sample,  ///< The same.
    only_loading,              ///< Why no sample was taken.
    heap_range_rounded,        ///< The length of the epoch that it cuts through.
    heap_has_only_totals,      ///< None.
    copy_left_out,             ///< The file.
    heap_unseen,               ///< What the process held, the heap's peak, and the cause with advice.
    work_left_region,          ///< The region, the share of a pool outside all regions, and advice.
    too_few_runs,              ///< How many are needed.
    pool_has_no_region,        ///< The share of the pool, and advice.
    ranges_differ,             ///< The lengths of the base's and of the other.
  };

  Kind kind = Kind::quoted;
  std::vector<std::string> arguments = {};
  format::Diagnostic diagnostic = {};
  bool is_of_base = false;

  [[nodiscard]] static Warning of_runtime(format::Diagnostic diagnostic) { return {Kind::runtime, {}, diagnostic}; }

  friend bool operator==(const Warning&, const Warning&) = default;
};

/// The thing, the cause and the way out, on one line of printable text.
[[nodiscard]] std::string to_text(const Warning& warning);
[[nodiscard]] std::vector<std::string> to_text(const std::vector<Warning>& warnings);

/// Adds a warning, unless the list has it.
void warn(std::vector<Warning>& warnings, Warning warning);

}  // namespace profrt::model

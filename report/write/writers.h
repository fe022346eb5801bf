#pragma once

// The formats that are not for a terminal. docs/report.md lists them.

#include <ostream>
#include <span>
#include <string>

#include "report/model/profile.h"

namespace profrt::writing {

/// `root;caller;leaf WEIGHT`, or `... BEFORE AFTER` if the profile has a base. Times are whole microseconds, each
/// within one of the truth, and so is their sum.
void write_folded(const model::Profile& profile, std::ostream& out);

/// As docs/json.md describes it. It has totals by each of the `label_keys`.
void write_json(const model::Profile& profile, std::ostream& out, std::span<const std::string> label_keys = {});

/// Binary: a profile with its names inside, which needs no binary to open.
void write_saved(const model::Profile& profile, std::ostream& out);

/// One page that needs nothing else. Reads the source files that the profile names.
void write_html(const model::Profile& profile, std::ostream& out);

/// A flame graph without scripts.
void write_svg(const model::Profile& profile, std::ostream& out);

/// Binary: profile.proto, compressed with gzip.
void write_pprof(const model::Profile& profile, std::ostream& out);

void write_speedscope(const model::Profile& profile, std::ostream& out);

/// The Firefox Profiler's processed format.
void write_firefox(const model::Profile& profile, std::ostream& out);

}  // namespace profrt::writing

#pragma once

// The formats that are for a browser or for another tool. docs/viewer.md and docs/exports.md describe them.

#include <ostream>

#include "report/model/profile.h"

namespace profrt::exporting {

/// One page that needs nothing else. Reads the source files that the profile names.
void write_html(const model::Profile& profile, std::ostream& out);

/// A flame graph without scripts.
void write_svg(const model::Profile& profile, std::ostream& out);

/// Binary: profile.proto, compressed with gzip.
void write_pprof(const model::Profile& profile, std::ostream& out);

void write_speedscope(const model::Profile& profile, std::ostream& out);

/// The Firefox Profiler's processed format.
void write_firefox(const model::Profile& profile, std::ostream& out);

}  // namespace profrt::exporting

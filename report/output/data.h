#pragma once

// The formats for other programs to read.

#include <iosfwd>

#include "report/model/profile.h"

namespace profrt::output {

/// `root;caller;leaf WEIGHT`, or `... BEFORE AFTER` if the profile has a base. Times are whole microseconds, each
/// within one of the truth, and so is their sum.
void write_folded(const model::Profile& profile, std::ostream& out);

/// As docs/json.md describes it.
void write_json(const model::Profile& profile, std::ostream& out);

}  // namespace profrt::output

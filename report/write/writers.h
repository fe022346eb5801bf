#pragma once

// The formats that are not for a terminal. docs/report.md lists them.

#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "report/model/profile.h"

namespace profrt::writing {

/// `root;caller;leaf WEIGHT`, or `... BEFORE AFTER` if the profile has a base. Times are whole microseconds, each
/// within one of the truth, and so is their sum.
void write_folded(const model::Profile& profile, std::ostream& out);

/// As docs/json.md describes it. It has totals by each of the `label_keys`.
void write_json(const model::Profile& profile, std::ostream& out, std::span<const std::string> label_keys = {});

/// Binary: a profile with its names inside, which needs no binary to open.
void write_saved(const model::Profile& profile, std::ostream& out);

/// A command line, in parts that the page can add to. With no words, the page offers none.
struct PageCommand {
  std::vector<std::string> words;
  std::vector<std::vector<std::string>> options;  ///< Each is a name, and its value if it takes one.
};

struct PageOptions {
  PageCommand command;
  bool has_source = true;
};

/// One page that needs nothing else, for the metrics of one run. Reads the source files that the profiles name.
void write_html(std::span<const model::Profile> profiles, const PageOptions& options, std::ostream& out);

/// A flame graph without scripts.
void write_svg(const model::Profile& profile, std::ostream& out);

/// Binary: profile.proto, compressed with gzip. Its comments are the heading and the warnings.
void write_pprof(const model::Profile& profile, std::ostream& out, bool has_comments = true);

void write_speedscope(const model::Profile& profile, std::ostream& out);

/// The Firefox Profiler's processed format.
void write_firefox(const model::Profile& profile, std::ostream& out);

}  // namespace profrt::writing

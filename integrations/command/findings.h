#pragma once

// What `profrt check` makes of the facts about a binary and the machine.

#include <string>
#include <vector>

#include "integrations/command/machine.h"
#include "symbolize/inspect.h"

namespace profrt::command {

struct Finding {
  std::string topic;
  std::string fact;
  std::string remedy = {};    ///< What the user can do about it, if something is missing and they can.
  bool is_unfixable = false;  ///< A profile would lack something, and only the binary's makers could change that.

  [[nodiscard]] const char* verdict() const { return !remedy.empty() ? "warning" : is_unfixable ? "note" : "ok"; }
};

[[nodiscard]] std::vector<Finding> program_findings(const symbolize::BinaryFacts& binary, bool gains_privileges);

/// One for each library.
[[nodiscard]] std::vector<Finding> library_findings(const symbolize::Inspection& inspection);

[[nodiscard]] Finding clock_finding(const PerfClock& clock);

}  // namespace profrt::command

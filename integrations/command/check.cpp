#include <fmt/format.h>

#include "integrations/command/commands.h"
#include "integrations/command/findings.h"
#include "integrations/command/machine.h"
#include "integrations/command/preload_obstacle.h"
#include "integrations/launch/failure.h"
#include "symbolize/inspect.h"

namespace profrt::command {
namespace {

void print_section(const std::string& title, const std::vector<Finding>& findings) {
  fmt::print("{}\n", title);
  for (const Finding& finding : findings) {
    fmt::print("  {:<7}  {}: {}\n", finding.verdict(), finding.topic, finding.fact);
    if (!finding.remedy.empty()) fmt::print("           {}\n", finding.remedy);
  }
}

}  // namespace

int check(const CheckOptions& options) {
  std::filesystem::path path = options.binary;
  if (!exists(path)) path = launch::find_program(options.binary).value_or(path);

  symbolize::Options where;
  if (!options.debug_dirs.empty()) where.debug_dirs.emplace(options.debug_dirs.begin(), options.debug_dirs.end());
  const symbolize::Inspection inspection = symbolize::inspect(path, where);

  print_section(path.string(), program_findings(inspection.binary, gains_privileges(path)));
  if (const auto findings = library_findings(inspection); !findings.empty()) print_section("\nIts libraries", findings);
  print_section("\nThis machine", {clock_finding(probe_perf_clock())});
  return 0;
}

}  // namespace profrt::command

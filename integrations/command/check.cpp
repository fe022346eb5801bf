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

/// With a sysroot, an absolute path or a command's name means the other machine's file, if it has one.
std::filesystem::path find_binary(const std::filesystem::path& given, const symbolize::Sysroot& sysroot) {
  if (!sysroot.empty() && given.is_absolute() && exists(sysroot.confine(sysroot.local(given))))
    return sysroot.local(given);
  if (sysroot.empty()) return exists(given) ? given : launch::find_program(given).value_or(given);
  if (const auto whole = absolute(given).lexically_normal(); sysroot.recorded(whole)) return whole;
  if (exists(given) || given.has_parent_path()) return given;
  for (const char* const folder : {"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}) {
    if (const auto path = sysroot.local(folder) / given; exists(sysroot.confine(path))) return path;
  }
  return given;
}

}  // namespace

int check(const CheckOptions& options) {
  symbolize::Options where;
  if (!options.debug_dirs.empty()) where.debug_dirs.emplace(options.debug_dirs.begin(), options.debug_dirs.end());
  where.sysroot = symbolize::Sysroot(options.sysroot);
  const std::filesystem::path path = find_binary(options.binary, where.sysroot);
  const symbolize::Inspection inspection = symbolize::inspect(path, where);

  print_section(path.string(), program_findings(inspection.binary, gains_privileges(where.sysroot.confine(path))));
  if (const auto findings = library_findings(inspection); !findings.empty()) print_section("\nIts libraries", findings);
  if (inspection.binary.is_native) print_section("\nThis machine", {clock_finding(probe_perf_clock())});
  return 0;
}

}  // namespace profrt::command

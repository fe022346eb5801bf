#include "integrations/command/findings.h"

#include <fmt/format.h>

#include <cstring>

#include "integrations/launch/words.h"

namespace profrt::command {
namespace {

using symbolize::BinaryFacts;
using symbolize::Language;

bool lacks_unwind_data(const BinaryFacts& binary) {
  return !binary.has_unwind_data || binary.functions_without_unwind_data > 0;
}

/// The words that say how to get something in the binary's own toolchain.
std::string remedy(const BinaryFacts& binary, const char* c, const char* rust, const char* lean) {
  return binary.language == Language::rust ? rust : binary.language == Language::lean ? lean : c;
}

Finding runtime(const BinaryFacts& binary, bool gains_privileges) {
  if (!binary.is_native) {
    return {"runtime", "cannot run: this is built for another kind of CPU", "Check it on the machine that runs it."};
  }
  if (gains_privileges) {
    return {"runtime", "stays off in a program that is set-uid, set-gid or has file capabilities",
            "Profile a plain copy, as a user who has the rights that it needs."};
  }
  if (binary.has_runtime) return {"runtime", "linked; run with PROFRT=1"};
  if (!binary.is_program) return {"runtime", "a library needs none; profile a program that loads it"};
  const std::string link = remedy(binary, "with -lprofrt", "with -lprofrt, as `cargo profrt run` does",
                                  "with -lprofrt in the lakefile's moreLinkArgs");
  if (binary.is_static) {
    return {"runtime", "not linked, and nothing can be preloaded into a static program", "Link it " + link + "."};
  }
  return {"runtime", "not linked",
          fmt::format("Run `profrt record -- {}`, or link it {}.", launch::shell_line({binary.path.string()}), link)};
}

Finding unwind_data(const BinaryFacts& binary) {
  if (!lacks_unwind_data(binary)) return {"unwind data", "present"};
  const std::string extent =
      binary.has_unwind_data
          ? fmt::format("missing for {} of {} functions", binary.functions_without_unwind_data, binary.functions)
          : "missing";
  return {"unwind data", extent + ", so stacks may stop short",
          remedy(binary, "Compile with -fasynchronous-unwind-tables, and give assembly .cfi directives.",
                 "Compile with -Cforce-unwind-tables=yes, as `cargo profrt run` does.",
                 "Compile with -fasynchronous-unwind-tables, as `profrt lake exe` does.")};
}

Finding symbols(const BinaryFacts& binary) {
  if (binary.has_symbol_table) return {"symbols", "present"};
  return {"symbols",
          fmt::format("stripped, so {} of {} functions will be shown by address", binary.functions_without_name,
                      binary.functions),
          remedy(binary, "Do not strip it or link with -s, or install its debug package.",
                 "Set strip = \"none\" in the Cargo profile, or use `cargo profrt run`.",
                 "Do not strip it or link with -s.")};
}

Finding debug_info(const BinaryFacts& binary) {
  if (binary.has_dwarf) {
    return {"debug info", binary.debug_file.empty() ? "present" : "in " + binary.debug_file.string()};
  }
  return {"debug info", "missing, so inlined functions and source lines will be too",
          remedy(binary, "Compile with -g, or install its debug package.",
                 "Set debug = \"limited\" in the Cargo profile, or use `cargo profrt run`.",
                 "Add -g1 to the lakefile's moreLeancArgs, or use `profrt lake exe`.")};
}

Finding build_id(const BinaryFacts& binary) {
  if (!binary.build_id.empty()) return {"build id", binary.build_id};
  return {"build id", "missing, so no debug file can be looked up by it",
          remedy(binary, "Link with -Wl,--build-id.", "Link with -Clink-arg=-Wl,--build-id.",
                 "Add -Wl,--build-id to the lakefile's moreLinkArgs, or use `profrt lake exe`.")};
}

Finding library(const BinaryFacts& binary) {
  const std::string name = binary.path.filename().string();
  const launch::Words facts = {
      lacks_unwind_data(binary)
          ? fmt::format("no unwind data for {} of {} functions", binary.functions_without_unwind_data, binary.functions)
          : "unwind data",
      binary.has_symbol_table
          ? "symbols"
          : fmt::format("no symbols for {} of {} functions", binary.functions_without_name, binary.functions),
      binary.has_dwarf ? "debug info" : "no debug info"};

  launch::Words remedies;
  if (lacks_unwind_data(binary)) {
    remedies.emplace_back("Callers of those functions are searched for; if it is yours, add unwind tables.");
  }
  const bool is_glibc = name.starts_with("libc.so") || name.starts_with("libm.so") || name.starts_with("ld-linux");
  if (!binary.has_symbol_table || !binary.has_dwarf) {
    remedies.emplace_back(is_glibc ? "Install glibc's debug package (libc6-dbg on Debian and Ubuntu)."
                                   : "Install its debug package, or build it with -g and do not strip it.");
  }
  return {name, launch::join(facts, ", "), launch::join(remedies, " ")};
}

}  // namespace

std::vector<Finding> program_findings(const BinaryFacts& binary, bool gains_privileges) {
  return {runtime(binary, gains_privileges), unwind_data(binary), symbols(binary), debug_info(binary),
          build_id(binary)};
}

std::vector<Finding> library_findings(const symbolize::Inspection& inspection) {
  std::vector<Finding> findings;
  findings.reserve(inspection.libraries.size() + inspection.missing_libraries.size());
  for (const BinaryFacts& binary : inspection.libraries) findings.push_back(library(binary));
  for (const std::string& name : inspection.missing_libraries) {
    findings.push_back({name, "not found", "Set LD_LIBRARY_PATH as it is when the program runs."});
  }
  return findings;
}

Finding clock_finding(const PerfClock& clock) {
  if (clock.error == 0) return {"clock", "the perf task clock is allowed: about 1000 samples for each CPU second"};
  const std::string fact = fmt::format(
      "perf events are refused ({}), so POSIX CPU timers are used: at most one sample for each kernel tick, often 250 "
      "a "
      "second",
      std::strerror(clock.error));
  if (clock.paranoia.value_or(0) > 2) {
    return {"clock", fact,
            fmt::format("Run for longer, or have root run `sysctl kernel.perf_event_paranoid=2` (it is {}).",
                        *clock.paranoia)};
  }
  return {"clock", fact, "Run for longer, or allow perf_event_open in the container's or the sandbox's settings."};
}

}  // namespace profrt::command

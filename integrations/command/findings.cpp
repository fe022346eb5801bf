#include "integrations/command/findings.h"

#include <fmt/format.h>

#include <cstring>

#include "integrations/launch/target.h"
#include "integrations/launch/words.h"
#include "symbolize/provenance.h"

namespace profrt::command {
namespace {

using symbolize::Provenance;

using symbolize::BinaryFacts;
using symbolize::Language;

/// How to get one thing into a binary of the user's own, in the terms of each toolchain.
struct Advice {
  const char* c;
  const char* rust;
  const char* lean;
  const char* ocaml;
  const char* d;
  bool is_in_debug_package = false;
};

constexpr Advice for_runtime = {
    .c = "link it with -lprofrt (`profrt flags --lang c --link` prints the flags)",
    .rust = "build and run it with `cargo profrt run`",
    .lean = "add the output of `profrt flags --lang lean --link` to the lakefile's moreLinkArgs",
    .ocaml = "link it with -cclib -lprofrt",
    .d = "link it with -L-lprofrt (-lprofrt for gdc)"};

constexpr Advice for_unwind_data = {
    .c = "Compile with -fasynchronous-unwind-tables, and give assembly .cfi directives.",
    .rust =
        "Compile with -Cforce-unwind-tables=yes, as `cargo profrt` does; C in it needs -fasynchronous-unwind-tables.",
    .lean = "Add -fasynchronous-unwind-tables to the lakefile's moreLeancArgs.",
    .ocaml = "Compile any C in it with -fasynchronous-unwind-tables, and give assembly .cfi directives.",
    .d = "Compile any C in it with -fasynchronous-unwind-tables, and give assembly .cfi directives."};

constexpr Advice for_symbols = {.c = "Do not strip it or link with -s.",
                                .rust = "Set strip = \"none\" in the Cargo profile, or build it with `cargo profrt`.",
                                .lean = "Do not strip it, or have -s in the lakefile's moreLinkArgs.",
                                .ocaml = "Do not strip it.",
                                .d = "Do not strip it.",
                                .is_in_debug_package = true};

constexpr Advice for_debug_info = {
    .c = "Compile with -g.",
    .rust = "Set debug = \"limited\" in the Cargo profile, or build it with `cargo profrt`.",
    .lean = "Add -g1 to the lakefile's moreLeancArgs; for an executable, `profrt lake exe` does so.",
    .ocaml = "Compile with -g.",
    .d = "Compile with -g.",
    .is_in_debug_package = true};

constexpr Advice for_build_id = {
    .c = "Link with -Wl,--build-id.",
    .rust = "Link with -Clink-arg=-Wl,--build-id, as `cargo profrt` does.",
    .lean = "Add -Wl,--build-id to the lakefile's moreLinkArgs; for an executable, `profrt lake exe` does so.",
    .ocaml = "Link with -ccopt -Wl,--build-id.",
    .d = "Link with -L--build-id (-Wl,--build-id for gdc)."};

const char* in_its_language(const BinaryFacts& binary, const Advice& advice) {
  switch (binary.language) {
    case Language::rust:
      return advice.rust;
    case Language::lean:
      return advice.lean;
    case Language::ocaml:
      return advice.ocaml;
    case Language::d:
      return advice.d;
    default:
      return advice.c;
  }
}

Provenance provenance_of(const BinaryFacts& binary) {
  if (binary.is_musl) return Provenance::distribution;
  return symbolize::provenance_of(binary.path_in_sysroot.empty() ? binary.path : binary.path_in_sysroot);
}

/// Whether it needs another runtime than this machine's own programs do.
bool is_for_other_target(const BinaryFacts& binary) {
  return !binary.target.empty() && binary.target != launch::own_target();
}

std::string how_to_link(const BinaryFacts& binary) {
  if (!is_for_other_target(binary)) return in_its_language(binary, for_runtime);
  if (binary.language == Language::rust)
    return fmt::format("build and run it with `cargo profrt run --target {}`", launch::rust_triple(binary.target));
  if (binary.language == Language::lean) {
    return fmt::format("add the output of `profrt flags --lang lean --link --target {}` to the lakefile's moreLinkArgs",
                       binary.target);
  }
  return fmt::format("link it with -lprofrt (`profrt flags --lang c --link --target {}` prints the flags)",
                     binary.target);
}

/// Empty if there is nothing that the user can do.
std::string remedy(const BinaryFacts& binary, const Advice& advice) {
  const Provenance provenance = provenance_of(binary);
  if (provenance == Provenance::user) return in_its_language(binary, advice);
  if (provenance == Provenance::prebuilt || !advice.is_in_debug_package || !binary.debug_file.empty()) return {};
  if (binary.is_musl) return "Install musl's debug package (musl-dbg on Alpine, musl-dbgsym on Debian).";
  const std::string name = binary.path.filename().string();
  if (name.starts_with("libc.so") || name.starts_with("libm.so") || name.starts_with("ld-linux")) {
    return "Install glibc's debug package (libc6-dbg on Debian and Ubuntu).";
  }
  return "Install its debug package, or set DEBUGINFOD_URLS to your distribution's server for profrt-report.";
}

Finding shortcoming(const BinaryFacts& binary, std::string topic, std::string fact, const Advice& advice) {
  Finding finding{std::move(topic), std::move(fact), remedy(binary, advice)};
  finding.is_unfixable = finding.remedy.empty();
  return finding;
}

/// A library of data alone has no function that could lack any.
bool lacks_unwind_data(const BinaryFacts& binary) {
  return binary.functions_without_unwind_data > 0 || (!binary.has_unwind_data && binary.is_program);
}

/// A stripped binary may export every function that it has.
bool lacks_names(const BinaryFacts& binary) {
  return !binary.has_symbol_table && (binary.functions_without_name > 0 || lacks_unwind_data(binary));
}

/// Empty where the count is not known: a function with neither a name nor unwind data cannot be found.
std::string extent(std::uint64_t count, const BinaryFacts& binary) {
  return count == 0 ? "" : fmt::format(" for {} of {} functions", count, binary.functions);
}

/// The program as a shell must be given it.
std::string as_command(const std::filesystem::path& program) {
  return launch::shell_line({(program.has_parent_path() ? "" : "./") + program.string()});
}

Finding runtime(const BinaryFacts& binary, bool gains_privileges) {
  if (!binary.is_native && binary.target.empty()) {
    return {"runtime", "cannot run: this is built for another kind of CPU", "Profile a build for x86-64 or aarch64."};
  }
  if (gains_privileges) {
    return {"runtime", "stays off in a program that is set-uid, set-gid or has file capabilities",
            "Profile a plain copy, as a user who has the rights that it needs."};
  }
  if (binary.target == "aarch64-linux-musl") {
    return {"runtime", "cannot run: there is none for musl on aarch64", "Profile a build that uses glibc."};
  }
  if (binary.has_runtime && !binary.is_native) {
    return {"runtime",
            fmt::format("linked, for {}; run it on that kind of CPU with PROFRT=1, and report here with --sysroot",
                        binary.target)};
  }
  if (binary.has_runtime) {
    return {"runtime",
            binary.is_program ? "linked; run with PROFRT=1" : "linked; run a program that loads it with PROFRT=1"};
  }
  if (!binary.is_program) return {"runtime", "a library needs none; profile a program that loads it"};
  const bool is_users = provenance_of(binary) == Provenance::user;
  const std::string link = how_to_link(binary);
  if (binary.is_static) {
    return {"runtime", "not linked, and nothing can be preloaded into a static program",
            is_users ? fmt::format("To add it, {}.", link) : "Profile a dynamically linked build of it."};
  }
  const std::string or_link = is_users ? ", or " + link : "";
  if (!binary.is_native || !binary.path_in_sysroot.empty()) {
    return {"runtime", binary.is_native ? "not linked" : "not linked, and built for another kind of CPU",
            fmt::format("Use `profrt record` where it runs{}.", or_link)};
  }
  return {"runtime", "not linked", fmt::format("Run `profrt record -- {}`{}.", as_command(binary.path), or_link)};
}

Finding unwind_data(const BinaryFacts& binary) {
  if (!lacks_unwind_data(binary)) return {"unwind data", binary.has_unwind_data ? "present" : "none needed"};
  if (binary.only_musl_lacks_unwind_data) {
    return {.topic = "unwind data",
            .fact = fmt::format("missing{}: musl has none for its own, whose callers are inferred from their code",
                                extent(binary.functions_without_unwind_data, binary)),
            .is_unfixable = true};
  }
  return shortcoming(
      binary, "unwind data",
      fmt::format("missing{}, so stacks may stop short", extent(binary.functions_without_unwind_data, binary)),
      for_unwind_data);
}

Finding symbols(const BinaryFacts& binary) {
  if (!lacks_names(binary)) {
    return {"symbols", binary.has_symbol_table ? "present" : "stripped, but every function is exported by name"};
  }
  return shortcoming(
      binary, "symbols",
      fmt::format("stripped, so addresses stand in for names{}", extent(binary.functions_without_name, binary)),
      for_symbols);
}

Finding debug_info(const BinaryFacts& binary) {
  if (binary.has_dwarf) {
    return {"debug info", binary.debug_file.empty() ? "present" : "in " + binary.debug_file.string()};
  }
  return shortcoming(binary, "debug info", "missing, so inlined functions and source lines will be too",
                     for_debug_info);
}

Finding build_id(const BinaryFacts& binary) {
  if (!binary.build_id.empty()) return {"build id", binary.build_id};
  return shortcoming(binary, "build id", "missing, so no debug file can be looked up by it", for_build_id);
}

Finding library(const BinaryFacts& binary) {
  const std::string name = binary.path.filename().string();
  if (binary.functions == 0) return {name, "no functions"};
  launch::Words facts;
  launch::Words remedies;
  bool lacks_any = false;
  const auto consider = [&](const char* thing, bool is_lacking, std::uint64_t count, const Advice& advice) {
    facts.push_back(is_lacking ? fmt::format("no {}{}", thing, extent(count, binary)) : thing);
    lacks_any |= is_lacking;
    const std::string words = is_lacking ? remedy(binary, advice) : "";
    if (!words.empty() && (remedies.empty() || remedies.back() != words)) remedies.push_back(words);
  };
  consider("unwind data", lacks_unwind_data(binary), binary.functions_without_unwind_data, for_unwind_data);
  // Most of musl's nameless functions have no unwind data either, and so cannot be counted.
  consider("symbols", lacks_names(binary), binary.is_musl ? 0 : binary.functions_without_name, for_symbols);
  consider("debug info", !binary.has_dwarf, 0, for_debug_info);
  if (binary.is_musl && lacks_unwind_data(binary)) facts.front() += " (callers are inferred from its code)";
  return {name, launch::join(facts, ", "), launch::join(remedies, " "), lacks_any && remedies.empty()};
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
    findings.push_back({name, "not found",
                        is_for_other_target(inspection.binary) || !inspection.binary.path_in_sysroot.empty()
                            ? "Pass --sysroot with the root of the files that it runs with, or set LD_LIBRARY_PATH."
                            : "Set LD_LIBRARY_PATH as it is when the program runs."});
  }
  return findings;
}

Finding clock_finding(const PerfClock& clock) {
  if (clock.error == 0) return {"clock", "the perf task clock is allowed: about 1000 samples for each CPU second"};
  const std::string fact = fmt::format(
      "perf events are refused ({}), so POSIX CPU timers are used: at most one sample for each kernel tick, often 250 "
      "a second",
      std::strerror(clock.error));
  if (clock.paranoia.value_or(0) > 2) {
    return {"clock", fact,
            fmt::format("Run for longer, or have root run `sysctl kernel.perf_event_paranoid=2` (it is {}).",
                        *clock.paranoia)};
  }
  return {"clock", fact, "Run for longer, or allow perf_event_open in the container's or the sandbox's settings."};
}

}  // namespace profrt::command

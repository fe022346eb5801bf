#include "integrations/command/findings.h"

#include <doctest/doctest.h>

#include <cerrno>

namespace profrt::command {
namespace {

bool says(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

TEST_CASE("a refused perf clock is blamed on the setting only when the setting forbids it") {
  CHECK(clock_finding({0, 2}).remedy.empty());
  CHECK(says(clock_finding({EACCES, 4}).remedy, "perf_event_paranoid=2"));
  CHECK(says(clock_finding({EPERM, 2}).remedy, "container"));
  CHECK(says(clock_finding({ENOSYS, std::nullopt}).fact, "POSIX"));
}

TEST_CASE("a linked runtime is no good in a set-uid program or on another CPU") {
  symbolize::BinaryFacts binary;
  binary.is_native = binary.is_program = binary.has_runtime = true;
  CHECK(program_findings(binary, false).front().remedy.empty());
  CHECK(says(program_findings(binary, true).front().fact, "set-uid"));
  binary.is_native = false;
  CHECK(says(program_findings(binary, false).front().fact, "CPU"));
}

symbolize::BinaryFacts stripped(const char* path, symbolize::Language language = {}) {
  return {.path = path,
          .build_id = {},
          .language = language,
          .is_native = true,
          .has_unwind_data = true,
          .functions = 4,
          .functions_without_name = 2,
          .debug_file = {}};
}

Finding as_library(const symbolize::BinaryFacts& binary) { return library_findings({{}, {binary}, {}}).at(0); }

TEST_CASE("missing data is reported only for functions that miss it") {
  symbolize::BinaryFacts binary = stripped("/home/me/liba.so");
  CHECK(as_library(binary).fact == "unwind data, no symbols for 2 of 4 functions, no debug info");
  binary.functions_without_name = 0;
  CHECK(as_library(binary).fact == "unwind data, symbols, no debug info");
  CHECK(as_library(binary).remedy == "Compile with -g.");
  CHECK(program_findings(binary, false).at(2).remedy.empty());
  binary.functions = 0;
  binary.has_unwind_data = false;
  CHECK(std::string(as_library(binary).verdict()) == "ok");
}

TEST_CASE("a library's remedy is in its own language") {
  CHECK(says(as_library(stripped("/home/me/liba.so", symbolize::Language::rust)).remedy, "Cargo profile"));
  CHECK(says(as_library(stripped("/home/me/liba.so", symbolize::Language::lean)).remedy, "moreLeancArgs"));
}

TEST_CASE("nobody is told to rebuild what their distribution built") {
  symbolize::BinaryFacts binary = stripped("/usr/bin/some-tool", symbolize::Language::rust);
  binary.is_program = true;
  const auto findings = program_findings(binary, false);
  CHECK(findings.at(0).remedy == "Run `profrt record -- /usr/bin/some-tool`.");
  CHECK(findings.at(2).remedy.starts_with("Install its debug package"));
  CHECK(findings.at(3).remedy == findings.at(2).remedy);
  CHECK(std::string(findings.at(4).verdict()) == "note");
  CHECK(as_library(binary).remedy == findings.at(2).remedy);
}

TEST_CASE("a library that cannot be found is a finding") {
  const auto findings = library_findings({{}, {}, {"libgone.so"}});
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].topic == "libgone.so");
  CHECK(says(findings[0].remedy, "LD_LIBRARY_PATH"));
}

}  // namespace
}  // namespace profrt::command

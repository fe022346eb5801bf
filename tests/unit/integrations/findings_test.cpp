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

TEST_CASE("a library that cannot be found is a finding") {
  const auto findings = library_findings({{}, {}, {"libgone.so"}});
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].topic == "libgone.so");
  CHECK(says(findings[0].remedy, "LD_LIBRARY_PATH"));
}

}  // namespace
}  // namespace profrt::command

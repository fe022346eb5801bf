#include "symbolize/perf_map.h"

#include <doctest/doctest.h>

#include <ctime>

#include "tests/unit/symbolize/binary_fixture.h"

using namespace profrt::symbolize;

namespace {

struct PerfMap : BinaryFixture {
  std::string generated_name(std::uint64_t address, std::uint64_t started_unix_ns = 0) {
    warnings.clear();
    return resolve_from_perf_map(folder / "perf.map", started_unix_ns, std::vector{address}, warnings)[0][0].name;
  }
};

}  // namespace

TEST_CASE_FIXTURE(PerfMap, "the last line that covers generated code names it") {
  write("perf.map", "1000 100 old\n0x1000 0x20 JS:*fib app.js:3\r\n\nnonsense\n2000\n2000 10\nfffffffffffffff0 ff top");
  CHECK(generated_name(0x101f) == "JS:*fib app.js:3");
  CHECK(generated_name(0x1020) == "old");
  CHECK(warnings.empty());
  CHECK(generated_name(0x1100) == "[jit]+0x1000");
  CHECK(warned_only("Some generated code"));
  CHECK(warnings.at(0).ends_with("does not list it."));
  CHECK(generated_name(0x2001) == "[jit]+0x2000");
  CHECK(generated_name(0x10) == "[jit]+0x0");
}

TEST_CASE_FIXTURE(PerfMap, "a line of a map may have blanks at its ends and 0X before its numbers") {
  write("perf.map", " \t1000 10 two words \t\r\n0X2000 0X1F upper\n \t\n");
  CHECK(generated_name(0x1000) == "two words");
  CHECK(generated_name(0x201e) == "upper");
}

TEST_CASE_FIXTURE(PerfMap, "the map of an earlier process with the same id is not used") {
  write("perf.map", "1000 100 stale\n");
  CHECK(generated_name(0x1000, (std::time(nullptr) + 60) * 1'000'000'000ULL) == "[jit]+0x1000");
  CHECK(warned_only("earlier process"));
}

TEST_CASE_FIXTURE(PerfMap, "a map that is missing, huge or a FIFO is reported") {
  CHECK(generated_name(0x1000) == "[jit]+0x1000");
  CHECK(warned_only("does not exist"));
  run("truncate -s 100G perf.map");
  CHECK(generated_name(0x1000) == "[jit]+0x1000");
  CHECK(warned_only("larger than"));
  run("rm perf.map && mkfifo perf.map");
  CHECK(generated_name(0x1000) == "[jit]+0x1000");
  CHECK(warned_only("not a regular file"));
}

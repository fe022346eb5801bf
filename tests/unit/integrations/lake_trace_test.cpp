#include "integrations/command/lake_trace.h"

#include <doctest/doctest.h>

namespace profrt::command {
namespace {

using launch::Words;

TEST_CASE("a logged compile command is split although its paths have spaces") {
  const auto step = parse_compile_command(
      "/my lean/clang -c -o /a b/Main.c.o.export /a b/Main.c -I /my lean/include -I/c d -DX=e f --sysroot /my lean -O3",
      "/a b/Main.c.o.export");
  REQUIRE(step);
  CHECK(step->compiler == "/my lean/clang");
  CHECK(step->source == "/a b/Main.c");
  CHECK(step->flags == Words{"-I", "/my lean/include", "-I/c d", "-DX=e f", "--sysroot", "/my lean", "-O3"});
}

TEST_CASE("an object that is not a module's is not rebuilt") {
  CHECK_FALSE(parse_compile_command("cc -c -o /a/ffi.o /a/ffi.c -O2", "/a/ffi.o"));
  CHECK_FALSE(parse_compile_command("cc -c -o /a/x.c.o /elsewhere/x.c", "/a/x.c.o"));
  CHECK_FALSE(logged_command("/no/such/output"));
}

TEST_CASE("a response file keeps quotes and backslashes in its words") {
  const Words words = {"a b", "say \"x\"", "back\\slash"};
  CHECK(parse_response_file(format_response_file(words)) == words);
}

}  // namespace
}  // namespace profrt::command

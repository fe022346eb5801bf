#include <doctest/doctest.h>

#include <algorithm>

#include "tests/unit/symbolize/binary_fixture.h"

using namespace profrt::symbolize;

namespace {

struct Inlined : BinaryFixture {
  void build(const std::string& compiler_and_flags) {
    run(compiler_and_flags + " -O2 -c \"$SRC/inlined.cpp\" && " + compiler_and_flags + " inlined.o -o program");
    outer = address_of("program", "_ZN6shapes5outerEm");
  }

  InlineChain deepest_chain() {
    ModuleIdentity program = identify("program");
    program.is_main_program = true;
    return std::ranges::max(resolve(program, addresses_from(outer, 32)), {}, &InlineChain::size);
  }

  void check_inlined_frames() {
    const InlineChain chain = deepest_chain();
    REQUIRE(chain.size() == 3);
    CHECK(chain[0].name == "shapes::outer");
    CHECK(chain[0].line == 22);
    CHECK(!chain[0].inlined);
    CHECK(chain[1].name == "shapes::(anonymous namespace)::Grid::walk");
    CHECK(chain[1].line == 13);
    CHECK(chain[1].function_file == PROFRT_NAMES_PROGRAMS "/inlined.cpp");
    CHECK(chain[1].function_line == 9);
    CHECK(chain[2].name.starts_with(chain[1].name + "::"));
    CHECK(chain[2].name.ends_with("::operator()"));
    CHECK(chain[2].file == PROFRT_NAMES_PROGRAMS "/inlined.cpp");
    CHECK(chain[2].line == 11);
    CHECK(chain[2].inlined);
    CHECK(chain[2].language == Language::cpp);
    CHECK(warnings.empty());
  }

  void split_off_debug_file() { run("objcopy --only-keep-debug program program.dbg && strip program"); }

  std::uint64_t outer = 0;
};

}  // namespace

TEST_CASE_FIXTURE(Inlined, "inlined functions have their scopes and lines") {
  for (const std::string compiler : {"g++ -g", "g++ -gdwarf-4", "g++ -g -gz", "g++ -g -flto", "clang++ -g"}) {
    CAPTURE(compiler);
    build(compiler);
    check_inlined_frames();
  }
}

TEST_CASE_FIXTURE(Inlined, "a program with no debug info gets one warning") {
  build("g++");
  CHECK(deepest_chain().size() == 1);
  CHECK(warned_only("program has no debug info"));
}

TEST_CASE_FIXTURE(Inlined, "split DWARF is read from .dwo and .dwp files, and their loss is reported") {
  build("g++ -gdwarf-4 -gsplit-dwarf");
  check_inlined_frames();
  run("dwp -e program -o program.dwp && rm inlined.dwo");
  check_inlined_frames();
  run("mv program.dwp debug");
  check_inlined_frames();

  run("rm debug/program.dwp");
  SUBCASE("deleted") {}
  SUBCASE("from another build") { run("g++ -gdwarf-4 -gsplit-dwarf -c \"$SRC/inlined.cpp\" -Dcells=other"); }
  SUBCASE("a FIFO") { run("mkfifo inlined.dwo program.dwp"); }
  const InlineChain chain = deepest_chain();
  CHECK(chain.size() == 1);
  CHECK(chain[0].name == "shapes::outer");
  CHECK(warned_only("inlined.dwo is missing or from another build"));
}

TEST_CASE_FIXTURE(Inlined, "a debug file is found by build id") {
  build("g++ -g -Wl,--build-id=0xabcdef01");
  split_off_debug_file();
  CHECK(deepest_chain()[0].nameless);
  run("mkdir -p debug/.build-id/ab && mv program.dbg debug/.build-id/ab/cdef01.debug");
  check_inlined_frames();
}

TEST_CASE_FIXTURE(Inlined, "a debug file is found by its link, unless it is another build's") {
  SUBCASE("with a build id") { build("g++ -g -Wl,--build-id"); }
  SUBCASE("with none") { build("g++ -g -Wl,--build-id=none"); }
  split_off_debug_file();
  run("objcopy --add-gnu-debuglink=program.dbg program");
  check_inlined_frames();
  run("mv program.dbg debug");
  check_inlined_frames();

  run("g++ -g -O2 -Dshapes=others \"$SRC/inlined.cpp\" -o debug/program.dbg");
  CHECK(deepest_chain()[0].nameless);
  CHECK(warnings.at(0).find("belongs to another build") != std::string::npos);
}

TEST_CASE_FIXTURE(Inlined, "names that dwz moved to a shared file are followed there") {
  build("g++ -g");
  run("cp program twin && dwz -m shared.debug program twin");
  check_inlined_frames();
  run("rm shared.debug");
  for (const SourceFrame& frame : deepest_chain()) CHECK(frame.name.starts_with("shapes::"));
  CHECK(warned_only("dwz"));
}

TEST_CASE_FIXTURE(BinaryFixture, "the DWARF of a discarded function describes no real code") {
  run("gcc -O2 -g -fPIE -pie -ffunction-sections -Wl,--gc-sections -fuse-ld=bfd \"$SRC/discarded.c\" -o program");
  for (const std::string function : {"kept", "main", "_start"}) {
    const InlineChain chain = resolve(identify("program"), {address_of("program", function) + 1})[0];
    CHECK(chain.size() == 1);
    CHECK(chain[0].name == function);
  }
}

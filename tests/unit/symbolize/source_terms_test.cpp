#include <doctest/doctest.h>

#include <set>
#include <sstream>

#include "tests/unit/symbolize/binary_fixture.h"

using namespace profrt::symbolize;

namespace {

/// The real frame at the start of each function whose symbol matches.
std::vector<SourceFrame> frames_of(BinaryFixture& fixture, const std::string& file, const std::string& pattern) {
  std::istringstream listing(fixture.run("nm " + file + " | grep -E ' [tT] (" + pattern + ")$' | cut -d' ' -f1"));
  std::vector<std::uint64_t> addresses;
  for (std::uint64_t address = 0; listing >> std::hex >> address;) addresses.push_back(address);
  std::vector<SourceFrame> frames;
  for (const InlineChain& chain : fixture.resolve(fixture.identify(file), addresses)) frames.push_back(chain.front());
  return frames;
}

using Texts = std::multiset<std::string>;

Texts each(const std::vector<SourceFrame>& frames, std::string SourceFrame::* field) {
  Texts texts;
  for (const SourceFrame& frame : frames) texts.insert(frame.*field);
  return texts;
}

}  // namespace

TEST_CASE_FIXTURE(BinaryFixture, "Fortran procedures have the names in their source") {
  run("gfortran -g -fopenmp \"$SRC/heat.f90\" -o heat && strip --strip-debug heat -o bare");
  const std::string all = R"(__heat.*_MOD_(relax|helper|spread_out\..*)|sweep\.[0-9]+|old_style_|MAIN__)";
  CHECK(each(frames_of(*this, "heat", all), &SourceFrame::name) ==
        Texts{"heat_solver::relax", "heat_solver::relax::sweep", "heat_solver::spread_out._omp_fn.0",
              "heat_solver.details::helper", "old_style", "heat"});
  CHECK(each(frames_of(*this, "bare", all), &SourceFrame::name) ==
        Texts{"heat_solver::relax", "sweep.0", "heat_solver::spread_out._omp_fn.0", "heat_solver.details::helper",
              "old_style_", "MAIN__"});
}

TEST_CASE_FIXTURE(BinaryFixture, "a C function keeps a name that looks like Fortran's or Ada's") {
  write("a.c", "void __a_MOD_b(void) {} void relax_(void) {} void MAIN__(void) {} void geo__area(void) {}");
  run("gcc -g -shared a.c -o lib.so");
  CHECK(each(frames_of(*this, "lib.so", "__a_MOD_b|relax_|MAIN__|geo__area"), &SourceFrame::name) ==
        Texts{"__a_MOD_b", "relax_", "MAIN__", "geo__area"});
}

TEST_CASE_FIXTURE(BinaryFixture, "static functions of one name are told apart with no debug info, and clones are not") {
  // `shared` is global and `hidden` becomes local in the link. Each has a clone in both files.
  const std::string clones = R"(
    #define CLONE(name, symbol) __attribute__((used)) static void name(void) __asm__(symbol); static void name(void) {}
    CLONE(c1, "shared.part.0") CLONE(c2, "hidden.isra.0") CLONE(c3, "_Z6inlinev.isra.0") CLONE(c4, "orphan.constprop.0")
    CLONE(c5, "init") CLONE(c6, "init.cold")
  )";
  write("a.c", clones + "void shared(void) {} CLONE(c7, \"alone\") CLONE(c8, \"alone.cold\") CLONE(c9, \"mixed\")");
  write("b.c", clones + "__attribute__((visibility(\"hidden\"))) void hidden(void) {} void mixed(void) {}");
  run("gcc -c -fPIC a.c b.c");
  for (const std::string linker : {"bfd", "gold", "lld", "mold"}) {
    CAPTURE(linker);
    run("gcc -shared a.o b.o -o lib.so -fuse-ld=" + linker);
    const auto files = [&](const std::string& pattern) {
      const auto frames = frames_of(*this, "lib.so", pattern);
      for (const SourceFrame& frame : frames) CHECK(frame.file.empty());
      return each(frames, &SourceFrame::function_file);
    };
    CHECK(files("init.*") == Texts{"a.c", "a.c", "b.c", "b.c"});
    CHECK(files("orphan.*") == Texts{"a.c", "b.c"});
    CHECK(files("mixed") == Texts{"", "a.c"});
    const Texts rest = files("(shared|hidden|alone|_Z6inlinev).*");
    CHECK(rest.size() == 10);
    CHECK(rest.count("") == 10);
  }
}

TEST_CASE_FIXTURE(BinaryFixture, "static functions of one name are told apart with line tables alone") {
  for (const char* const file : {"a.c", "b.c"}) write(file, "__attribute__((used)) static void init(void) {}\n");
  run("clang -gline-tables-only -shared a.c b.c -o lib.so");
  CHECK(each(frames_of(*this, "lib.so", "init"), &SourceFrame::function_file) == Texts{"a.c", "b.c"});
}

TEST_CASE_FIXTURE(BinaryFixture, "a header has one path however each unit reaches it") {
  write("inc/a.h", "__attribute__((used)) static void in_header(void) {}\n");
  write("one.c", "#include \"inc/a.h\"\n");
  write("sub/two.c", "#include \"../inc/a.h\"\n");
  write("deep/er/three.c", "#include \"../../inc/a.h\"\n");
  run("ln -s deep/er link && gcc -g -shared ./one.c sub/two.c link/three.c -o lib.so");
  const auto frames = frames_of(*this, "lib.so", "in_header");
  const std::string path = folder / "inc/a.h";
  CHECK(each(frames, &SourceFrame::function_file) == Texts{path, path, path});
  CHECK(each(frames, &SourceFrame::file) == Texts{path, path, path});
}

TEST_CASE_FIXTURE(BinaryFixture, "a function that dwz moved has one file, wherever its lines are") {
  write("inc/body.inc", "for (int i = 0; i < n; ++i) sum += i;\n");
  write("inc/sum.h", R"(static volatile int sum;
    static inline __attribute__((always_inline)) void add_up(int n) {
    #include "body.inc"
      sum = 3;
    })");
  write("a.c", "#include \"inc/sum.h\"\nvoid entry(int n) { add_up(n); }\n");
  run("gcc -O2 -gdwarf-5 -shared -fPIC a.c -o lib.so && cp lib.so twin.so && dwz -m shared.debug lib.so twin.so");
  std::set<std::string> files;
  std::set<std::string> homes;
  for (const InlineChain& chain : resolve(identify("lib.so"), addresses_from(address_of("lib.so", "entry"), 128))) {
    if (chain.back().name != "add_up") continue;
    files.insert(chain.back().file);
    homes.insert(chain.back().function_file);
  }
  CHECK(files == std::set<std::string>{folder / "inc/body.inc", folder / "inc/sum.h"});
  CHECK(homes == std::set<std::string>{folder / "inc/sum.h"});
}

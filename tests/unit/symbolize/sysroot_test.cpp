#include "symbolize/sysroot.h"

#include <doctest/doctest.h>

#include "tests/unit/symbolize/binary_fixture.h"

namespace profrt::symbolize {
namespace {

TEST_CASE_FIXTURE(BinaryFixture, "no link and no .. leads out of a sysroot") {
  write("root/usr/lib/real.so", "inside");
  run("cd root && ln -s /usr/lib lib && ln -s ../../../../usr/lib/real.so usr/lib/up.so && ln -s /lib/up.so twice.so"
      " && ln -s loop loop && ln -s /bin/sh shell");
  const Sysroot sysroot(folder / "root/./");
  for (const char* const path :
       {"/lib/real.so", "/lib/up.so", "/twice.so", "/../../lib/real.so", "/lib/../lib/real.so"})
    CHECK(sysroot.confine(sysroot.local(path)) == folder / "root/usr/lib/real.so");
  CHECK(sysroot.map(sysroot.local("/twice.so")).value_or(MappedFile{}).bytes == "inside");
  CHECK_FALSE(sysroot.map(sysroot.local("/loop")));
  CHECK_FALSE(sysroot.map(sysroot.local("/shell")));
  CHECK_FALSE(sysroot.recorded(folder / "rooted/file"));
}

TEST_CASE_FIXTURE(BinaryFixture, "a source that a sysroot lacks is this machine's, unless it is the system's") {
  write("root/src/a.c", "");
  const Sysroot sysroot(folder / "root");
  CHECK(sysroot.find_source("/src/a.c") == folder / "root/src/a.c");
  CHECK(sysroot.find_source("/src/b.c") == "/src/b.c");
  CHECK(sysroot.find_source("a.c") == "a.c");
  CHECK(sysroot.find_source("/usr/include/stdio.h") == folder / "root/usr/include/stdio.h");
  CHECK(Sysroot("/").empty());
}

}  // namespace
}  // namespace profrt::symbolize

#include "symbolize/inspect.h"

#include <doctest/doctest.h>

#include "tests/unit/symbolize/binary_fixture.h"

using namespace profrt::symbolize;

TEST_CASE_FIXTURE(BinaryFixture, "inspection follows a program's libraries as the loader would") {
  build_library("-Wl,--build-id=0xabcd -s");
  run("gcc -g \"$SRC/discarded.c\" -Dsink=other -o program -Wl,--no-as-needed -L. -l:lib.so '-Wl,-rpath,$ORIGIN'");
  const Options options{.debug_dirs = {{folder / "debug"}}};
  const Inspection found = inspect(folder / "program", options);
  CHECK(found.binary.is_program);
  CHECK(found.binary.is_native);
  CHECK(!found.binary.is_static);
  CHECK(!found.binary.has_runtime);
  CHECK(found.binary.has_dwarf);
  CHECK(found.binary.functions_without_name == 0);
  CHECK(found.missing_libraries.empty());

  REQUIRE(found.libraries.size() >= 2);
  const BinaryFacts& library = found.libraries[0];
  CHECK(library.path == folder / "lib.so");
  CHECK(library.build_id == "abcd");
  CHECK(!library.has_symbol_table);
  CHECK(library.has_unwind_index);
  CHECK(library.functions_without_unwind_data == 1);
  CHECK(library.functions_without_name >= 1);
  CHECK(found.libraries[1].path.filename() == "libc.so.6");
  CHECK(!found.libraries[1].is_program);
  CHECK(!found.libraries[1].has_dwarf);

  run("rm lib.so");
  CHECK(inspect(folder / "program", options).missing_libraries == std::vector<std::string>{"lib.so"});
}

TEST_CASE_FIXTURE(BinaryFixture, "inspection sees a static program and the runtime's note") {
  write("note.s", ".section .note.profrt,\"a\",@note\n.p2align 2\n.long 7, 0, 1\n.asciz \"profrt\"\n.p2align 2\n");
  run("gcc -static \"$SRC/discarded.c\" note.s -o program -s");
  const Inspection found = inspect(folder / "program");
  CHECK(found.binary.is_static);
  CHECK(found.binary.has_runtime);
  CHECK(found.binary.has_unwind_data);
  CHECK(found.libraries.empty());
}

TEST_CASE_FIXTURE(BinaryFixture, "inspection says why it refuses a file") {
  write("script", "#!/bin/sh\n");
  run("mkfifo fifo && gcc -c \"$SRC/discarded.c\" -o object");
  const auto refusal = [&](const char* file) {
    try {
      return inspect(folder / file).binary.build_id;
    } catch (const InspectError& error) {
      return std::string(error.what()).substr(folder.native().size());
    }
  };
  CHECK(refusal("absent") == "/absent does not exist");
  CHECK(refusal("script") == "/script is not a 64-bit ELF file");
  CHECK(refusal("fifo") == "/fifo is not a regular file");
  CHECK(refusal("object") == "/object is not a program or a shared library");
}

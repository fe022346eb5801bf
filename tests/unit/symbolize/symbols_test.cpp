#include <dlfcn.h>
#include <doctest/doctest.h>
#include <link.h>
#include <sys/auxv.h>

#include <set>
#include <sstream>

#include "tests/unit/symbolize/binary_fixture.h"

using namespace profrt::symbolize;

TEST_CASE_FIXTURE(BinaryFixture, "a symbol table names every kind of function") {
  build_library("-freorder-blocks-and-partition");
  const ModuleIdentity library = identify("lib.so");
  const auto name_in = [&](const char* symbol, int offset) {
    return name_at(library, address_of("lib.so", symbol) + offset);
  };
  CHECK(name_in("hidden", 3) == "hidden");
  CHECK(name_in("has_cold_part.cold", 1) == "has_cold_part");
  CHECK(name_in("__internal_take", 1) == "take");
  CHECK(name_in("mix_wide", 1) == "mix_wide");
  CHECK(name_in("bare_label", 2) == "bare_label");
  CHECK(name_in("l_foo", 0) == "l_foo");
  CHECK(warnings.empty());
  CHECK(!lacks_symbols);
}

TEST_CASE_FIXTURE(BinaryFixture, "the code segment is the one that readelf lists") {
  build_library("-fuse-ld=lld");
  const std::uint64_t address = address_of("lib.so", "alpha");
  const Symbolication result = Symbolizer({}).name(identify("lib.so"), {&address, 1});
  std::istringstream listed(run("readelf -lW lib.so | awk '$1 == \"LOAD\" && $8 == \"E\" { print $2, $3, $6 }'"));
  for (const std::uint64_t value : {result.code_file_offset, result.code_address, result.code_size}) {
    std::uint64_t expected = 0;
    listed >> std::hex >> expected;
    REQUIRE(expected != 0);
    CHECK(value == expected);
  }
}

TEST_CASE_FIXTURE(BinaryFixture, "a stripped library lends no name to a neighbour") {
  build_library();
  run("cp lib.so whole.so && strip lib.so");
  SUBCASE("with section headers") {}
  SUBCASE("with none") {
    std::string bytes = read("lib.so");
    write("lib.so", bytes.replace(offsetof(Elf64_Ehdr, e_shoff), 8, 8, '\0'));
  }
  const ModuleIdentity library = identify("lib.so");
  const auto start = [&](const char* symbol) { return address_of("whole.so", symbol); };

  CHECK(name_at(library, start("alpha") + 2) == "alpha");
  const std::uint64_t hidden = start("hidden");
  for (const InlineChain& chain : resolve(library, addresses_from(hidden, 20))) {
    CHECK(chain[0].name == bare_name("lib.so", hidden));
    CHECK(chain[0].nameless);
  }
  CHECK(lacks_symbols);
  const std::uint64_t assembly = start("local_assembly");
  for (const InlineChain& chain : resolve(library, addresses_from(assembly, 7))) {
    CHECK(chain[0].name == bare_name("lib.so", assembly));
  }
  CHECK(name_at(library, start("mix_wide") + 2) == "mix");
  CHECK(name_at(library, start("mix_narrow") + 2) == "mix");
  CHECK(name_at(library, start("behind_thunk") + 2) == "thunk");
}

TEST_CASE_FIXTURE(BinaryFixture, "the C library's chosen implementations take their public names") {
  for (const std::string name : {"memmove", "memset", "memcmp", "strlen", "strchr", "sin", "expf", "malloc", "free"}) {
    void* const code = dlsym(RTLD_DEFAULT, name.c_str());
    Dl_info library{};
    REQUIRE(dladdr(code, &library) != 0);
    CHECK(name_at(identify(library.dli_fname), static_cast<char*>(code) - static_cast<char*>(library.dli_fbase) + 4) ==
          name);
  }
}

TEST_CASE_FIXTURE(BinaryFixture, "every linker's PLT stubs are named after their targets") {
  for (const std::string flags : {"-fuse-ld=bfd", "-fuse-ld=bfd -fcf-protection -Wl,-z,ibtplt", "-fuse-ld=gold",
                                  "-fuse-ld=lld", "-fuse-ld=mold", "-fuse-ld=mold -Wl,-z,now"}) {
    CAPTURE(flags);
    build_library(flags);
    // The calls of `has_cold_part` are the oracle: objdump cannot name the stubs of every linker.
    std::istringstream calls(
        run("objdump -d --disassemble=has_cold_part lib.so | sed -n 's/.*call *\\([0-9a-f]*\\) .*/\\1/p'"));
    std::set<std::string> names;
    for (std::uint64_t stub = 0; calls >> std::hex >> stub;) {
      for (const InlineChain& chain : resolve(identify("lib.so"), {stub, stub + 5})) names.insert(chain[0].name);
    }
    names.erase("abort@plt");
    CHECK(names == std::set<std::string>{"getenv@plt", "strlen@plt", "strtol@plt"});
  }
}

TEST_CASE_FIXTURE(BinaryFixture, "a static program's PLT stubs are named after their IFUNCs") {
  run("gcc -O2 -static \"$SRC/discarded.c\" -o program");
  const std::uint64_t plt = std::stoull(run("objdump -h program | awk '$2 == \".plt\" { print $4 }'"), nullptr, 16);
  std::set<std::string> names;
  for (const InlineChain& chain : resolve(identify("program"), addresses_from(plt, 64))) {
    CHECK(chain[0].name.ends_with("@plt"));
    names.insert(chain[0].name);
  }
  CHECK(names.size() == 8);
}

TEST_CASE_FIXTURE(BinaryFixture, "the vDSO is named from its image") {
  const auto* const header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  const auto* const start = reinterpret_cast<const char*>(header);
  const auto* const function = static_cast<char*>(dlsym(dlopen("linux-vdso.so.1", RTLD_NOW), "__vdso_clock_gettime"));
  REQUIRE(function != nullptr);
  ModuleIdentity vdso;
  vdso.path = "[vdso]";
  vdso.image.assign(start, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
  CHECK(name_at(vdso, function - start) == "__vdso_clock_gettime");
  CHECK(warnings.empty());
  CHECK(!lacks_symbols);
}

TEST_CASE_FIXTURE(BinaryFixture, "local functions are named from .gnu_debugdata") {
  build_library();
  const std::uint64_t hidden = address_of("lib.so", "hidden");
  run("objcopy --only-keep-debug lib.so mini && xz mini && strip lib.so &&"
      "objcopy --add-section .gnu_debugdata=mini.xz lib.so");
  CHECK(name_at(identify("lib.so"), hidden + 1) == "hidden");
}

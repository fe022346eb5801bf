#include <doctest/doctest.h>

#include <csignal>
#include <cstring>
#include <random>

#include "symbolize/elf/elf_file.h"
#include "symbolize/inspect.h"
#include "symbolize/isolation.h"
#include "tests/unit/symbolize/binary_fixture.h"

using namespace profrt::symbolize;

TEST_CASE("an isolated worker keeps its state between requests") {
  IsolatedWorker worker([all = std::string()](std::string_view request) mutable { return all += request; });
  const std::string large(1 << 20, 'x');
  CHECK(worker.ask("a") == "a");
  CHECK(worker.ask(large) == "a" + large);
}

TEST_CASE("an isolated worker that crashes, throws, exits or spins gives no answer") {
  const auto fail = [](std::string_view how) {
    allow_cpu_time(std::chrono::seconds(1));
    if (how == "crash") raise(SIGSEGV);
    if (how == "throw") throw std::bad_alloc();
    if (how == "exit") std::exit(0);
    for (volatile bool spin = how == "spin"; spin;) {
    }
    return std::string("alive");
  };
  for (const char* const how : {"crash", "throw", "exit", "spin"}) {
    IsolatedWorker worker(fail);
    CHECK(worker.ask("") == "alive");
    CHECK(!worker.ask(how));
    CHECK(!worker.ask(""));
  }
}

TEST_CASE_FIXTURE(BinaryFixture, "a symbol that expands without end costs only the demangling") {
  // Each template argument is the one before it, twice.
  std::string symbol = "_Z1f1AIiiE";
  for (const char previous : std::string("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    symbol += std::string("S_IS") + previous + "_S" + previous + "_E";
  build_library("-DSECOND=omega -DFIRST=" + symbol);
  const auto chains = resolve(identify("lib.so"), {address_of("lib.so", symbol), address_of("lib.so", "omega")});
  CHECK(chains[0][0].name == symbol);
  CHECK(chains[1][0].name == "omega");
  CHECK(warned_only("cannot be demangled"));
}

TEST_CASE_FIXTURE(BinaryFixture, "a file that is cut short is reported") {
  build_library("-Wl,--build-id");
  const ModuleIdentity recorded = identify("lib.so");
  run("truncate -s 5000 lib.so");
  CHECK(resolve(recorded, {0x1100})[0][0].nameless);
  CHECK(warned_only("cut short"));
}

TEST_CASE_FIXTURE(BinaryFixture, "damaged DWARF leaves the symbols' names") {
  build_library("-g -Wl,--build-id");
  const std::uint64_t hidden = address_of("lib.so", "hidden");
  write("junk", std::string(300, '\x7f'));
  run("objcopy --update-section .debug_info=junk --remove-section .debug_aranges lib.so");
  CHECK(name_at(identify("lib.so"), hidden) == "hidden");
  CHECK(warned_only("debug info"));
}

TEST_CASE_FIXTURE(BinaryFixture, "a compressed section that claims a terabyte is not unpacked") {
  build_library("-g -gz -Wl,--build-id");
  const std::uint64_t hidden = address_of("lib.so", "hidden");
  const std::uint64_t section = ElfFile::open(folder / "lib.so")->section(".debug_info")->header.sh_offset;
  std::string bytes = read("lib.so");
  bytes[section + offsetof(Elf64_Chdr, ch_size) + 5] = 1;
  write("lib.so", bytes);
  CHECK(name_at(identify("lib.so"), hidden) == "hidden");
  CHECK(warned_only("a compressed section is damaged"));
}

TEST_CASE_FIXTURE(BinaryFixture, "a segment whose offset and size wrap around reads as empty") {
  build_library("-Wl,--build-id");
  std::string bytes = read("lib.so");
  const ElfFile sound = *ElfFile::parse(file_in_memory("lib.so", bytes));
  bytes.replace(offsetof(Elf64_Ehdr, e_shoff), 8, 8, '\0');
  REQUIRE(ElfFile::parse(file_in_memory("lib.so", bytes))->build_id() == sound.build_id());

  std::vector<Elf64_Phdr> segments = sound.segments();
  for (Elf64_Phdr& segment : segments) segment.p_offset = segment.p_filesz = std::uint64_t{1} << 63;
  std::memcpy(bytes.data() + sound.header().e_phoff, segments.data(), segments.size() * sizeof(Elf64_Phdr));
  const ElfFile damaged = *ElfFile::parse(file_in_memory("lib.so", bytes));
  CHECK(damaged.build_id().empty());
  CHECK(!damaged.dynamic_value(DT_STRTAB));
  CHECK(damaged.dynamic_symbols().entries.empty());
}

TEST_CASE_FIXTURE(BinaryFixture, "random damage to any part of a binary still gives every address a frame") {
  build_library("-g -Wl,--build-id");
  const ModuleIdentity recorded = identify("lib.so");
  const std::string sound = read("lib.so");
  const auto addresses = addresses_from(0x1000, 0x300);

  const ElfFile file = *ElfFile::parse(file_in_memory("lib.so", sound));
  std::vector<std::pair<std::size_t, std::size_t>> parts{{0, 700},
                                                         {file.header().e_shoff, file.sections().size() * 64}};
  for (const Section& section : file.sections()) {
    if (!section.bytes.empty()) parts.emplace_back(section.header.sh_offset, section.bytes.size());
  }
  std::mt19937 random(11);
  for (std::size_t round = 0; round < 12 * parts.size(); ++round) {
    CAPTURE(round);
    const auto [start, size] = parts[round % parts.size()];
    std::string bytes = sound;
    for (int edit = 0; edit < 6; ++edit)
      bytes[start + random() % size] = static_cast<char>(random() % 2 ? random() : 255);
    write("lib.so", bytes);
    for (const InlineChain& chain : resolve(recorded, addresses)) {
      if (chain.empty() || chain[0].name.empty()) FAIL("an address has no frame");
    }
    try {
      const Inspection found = inspect(folder / "lib.so", {.debug_dirs = {{folder / "debug"}}});
      CHECK(found.binary.functions_without_name <= found.binary.functions);
    } catch (const InspectError& error) {
      CHECK(std::string(error.what()).starts_with(folder.native()));
    }
  }
}

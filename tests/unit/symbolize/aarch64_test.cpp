#include <doctest/doctest.h>

#include <map>

#include "symbolize/cpu/instruction_set.h"
#include "symbolize/disassembly.h"
#include "symbolize/elf/elf_file.h"
#include "symbolize/elf/veneer_names.h"
#include "tests/unit/symbolize/binary_fixture.h"

namespace profrt::symbolize {
namespace {

/// clang and lld build for any CPU.
class Aarch64Fixture : public BinaryFixture {
 public:
  /// Builds aarch64.s as `lib.so`, and without symbols as `stripped.so`.
  void build(const std::string& flags = "") const {
    const std::string link =
        "ld.lld -shared --section-start=.text=0x100000 --section-start=.far=0x20000000 lib.o " + flags;
    run("clang --target=aarch64-linux-gnu -c \"$SRC/aarch64.s\" -o lib.o && " + link + " -o lib.so && " + link +
        " -s -o stripped.so");
  }

  [[nodiscard]] std::uint64_t at(const std::string& symbol) const { return address_of("lib.so", symbol); }
};

std::string bytes_of(const std::vector<std::uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]};
}

TEST_CASE_FIXTURE(Aarch64Fixture, "every instruction of an aarch64 PLT has its stub's name") {
  for (const auto& [flags, size] : {std::pair("", 16), {"-z force-bti", 24}, {"-z force-bti -z pac-plt", 24}}) {
    build(flags);
    const Elf64_Shdr plt = ElfFile::open(folder / "lib.so").value().section(".plt")->header;
    std::map<std::string, int> bytes;
    for (const InlineChain& chain : resolve(identify("stripped.so"), addresses_from(plt.sh_addr, plt.sh_size)))
      ++bytes[chain[0].name];
    CHECK(bytes ==
          std::map<std::string, int>{{"_dl_runtime_resolve@plt", 32}, {"getenv@plt", size}, {"strtol@plt", size}});
  }
}

TEST_CASE("a stub that starts with a landing pad does not belong to the one before it") {
  // As GNU ld writes them for a program that is not position-independent.
  const std::string plt = bytes_of({0xd503245f, 0x90000110, 0xf9400211, 0x91000210, 0xd503219f, 0xd61f0220,  //
                                    0xd503245f, 0x90000110, 0xf9400611, 0x91002210, 0xd503219f, 0xd61f0220});
  for (std::uint64_t offset = 0; offset < plt.size(); ++offset) {
    const StubCode stub = aarch64_instructions.stub_at({plt, 0x400620}, 0x400620 + offset);
    CHECK(stub.start == 0x400620 + offset / 24 * 24);
    CHECK(stub.slot == 0x420000 + offset / 24 * 8);
  }
}

TEST_CASE_FIXTURE(Aarch64Fixture, "a veneer is named after its target, with or without its symbol") {
  build();
  const std::uint64_t veneer = at("__AArch64ADRPThunk_far_away");
  for (const char* const file : {"lib.so", "stripped.so"}) {
    for (const InlineChain& chain : resolve(identify(file), addresses_from(veneer, 12)))
      CHECK(chain[0].name == "far_away@veneer");
  }
}

TEST_CASE("a veneer that reaches beyond 4 GiB has its target in a literal") {
  const auto target = [](const std::vector<std::uint32_t>& words, std::uint64_t offset) {
    return aarch64_instructions.veneer_at({bytes_of(words), 0x1000018}, 0x1000018 + offset).value_or(Veneer{}).target;
  };
  const std::vector<std::uint32_t> gnu = {0x58000090, 0x10000011, 0x8b110210, 0xd61f0200, 0xfeffffe4, 1};
  const std::vector<std::uint32_t> lld = {0x58000050, 0xd61f0200, 0, 2};
  CHECK(target(gnu, 0) == 0x200000000);
  CHECK(target(gnu, 12) == 0x200000000);
  CHECK(target(gnu, 16) == 0);
  CHECK(target(lld, 4) == 0x200000000);
  CHECK(target({0x58000050, 0xd61f0200}, 0) == 0);
}

TEST_CASE("each linker has its own names for veneers") {
  for (const char* const symbol :
       {"__f_veneer", "__f_bti_veneer", "__f@@GLIBC_2.17_veneer", "__AArch64AbsLongThunk_f", "f$thunk"})
    CHECK(veneer_target(symbol) == "f");
  for (const char* const symbol : {"f", "__veneer", "oak_veneer", "__AArch64ADRPThunk_"})
    CHECK(veneer_target(symbol).empty());
}

TEST_CASE_FIXTURE(Aarch64Fixture, "stripped aarch64 code is named after what leads to it") {
  build();
  const ModuleIdentity stripped = identify("stripped.so");
  CHECK(name_at(stripped, at("first_choice") + 4) == "chosen");
  CHECK(name_at(stripped, at("second_choice") + 4) == "chosen");
  CHECK(name_at(stripped, at("behind_jump") + 4) == "only_jumps");
  CHECK(name_at(stripped, at("bare_code") + 4) == bare_name("stripped.so", at("bare_code")));
  CHECK(name_at(stripped, at("__kernel_rt_sigreturn") - 1) == "__kernel_rt_sigreturn");
  CHECK(name_at(stripped, at("__kernel_rt_sigreturn") + 4) == "__kernel_rt_sigreturn");
}

TEST_CASE_FIXTURE(Aarch64Fixture, "each way to change a 32-bit count atomically on aarch64 is marked") {
  build();
  const auto is_marked = [&](std::uint64_t address) {
    return resolve(identify("lib.so"), {address})[0][0].role == InstructionRole::after_atomic_count;
  };
  for (const std::string place : {"after_lse", "in_loop", "after_loop", "after_helper", "__aarch64_ldadd4_relax"})
    CHECK_MESSAGE(is_marked(at(place)), place);
  for (const std::string place : {"counts", "after_wide_lse", "after_swap", "after_call"})
    CHECK_FALSE_MESSAGE(is_marked(at(place)), place);
  CHECK_FALSE(is_marked(at("after_loop") + 3));
}

TEST_CASE_FIXTURE(Aarch64Fixture, "aarch64 instructions show their targets, and data among them shows as data") {
  build();
  const std::uint64_t start = at("calls_out");
  const Disassembly listing = disassemble(identify("lib.so"), {}, {&start, 1});
  REQUIRE(listing.functions.size() == 1);
  const std::vector<Instruction>& code = listing.functions[0];
  REQUIRE(code.size() == 9);
  CHECK(code[0].text.ends_with(" <getenv>"));
  CHECK(code[2].text.ends_with(" <far_away>"));
  CHECK(code[3].text == "tbz     w0, #3, 100000");
  CHECK(code[4].text == "ldr     x1, 10001c");
  CHECK(code[5].text == "ptrue   p0.b");
  CHECK(code[7].text == ".word   0xd503201f");
  CHECK(name_at(identify("lib.so"), code[7].address) == "calls_out");
}

}  // namespace
}  // namespace profrt::symbolize

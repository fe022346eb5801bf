// The instruction decoder against objdump, over real libraries.

#include "runtime/arch/x86_64/instruction.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstdio>

#include "tests/unit/runtime/walks.h"

namespace profrt::tests {
namespace {

/// One line of `objdump -d`: "  1f0:\t48 83 ec 08 \tsub    $0x8,%rsp".
struct Listed {
  std::uint64_t address = 0;
  std::vector<std::uint8_t> bytes;
  std::string_view text;
};

std::uint64_t hex(std::string_view digits) {
  std::uint64_t value = 0;
  digits.remove_prefix(std::min(digits.size(), digits.find_first_not_of(' ')));
  std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  return value;
}

std::optional<Listed> parse(std::string_view line) {
  const std::size_t first_tab = line.find(":\t");
  const std::size_t second_tab = line.rfind('\t');
  if (first_tab == std::string_view::npos || second_tab <= first_tab + 1) return std::nullopt;
  Listed listed{hex(line), {}, line.substr(second_tab + 1, line.size() - second_tab - 2)};
  for (std::size_t at = first_tab + 2; at < second_tab && line[at] != ' '; at += 3)
    listed.bytes.push_back(static_cast<std::uint8_t>(hex(line.substr(at, 2))));
  return listed;
}

bool agrees(Listed listed) {
  constexpr std::uint8_t fwait = 0x9b;  // objdump joins it to the instruction that follows.
  if (listed.bytes.size() > 1 && listed.bytes.front() == fwait) listed.bytes.erase(listed.bytes.begin());
  const std::size_t size = listed.bytes.size();
  if (arch::decode_instruction(std::span(listed.bytes).first(size - 1))) return false;
  listed.bytes.resize(arch::longest_instruction, 0x90);
  const std::optional<arch::Instruction> ours = arch::decode_instruction(listed.bytes);
  if (!ours || ours->size != size) return false;

  const std::string_view text = listed.text;
  const std::string_view operands = text.substr(std::min(text.size(), text.find_first_not_of(' ', text.find(' '))));
  if ((text.starts_with("j") || text.starts_with("call")) && !operands.starts_with("*"))
    return listed.address + size + ours->immediate == hex(operands);
  if (operands.starts_with("$0x") && operands.ends_with(",%rsp") && !text.starts_with("mov"))
    return ours->rm_register == arch::encoded::rsp && std::uint64_t(ours->immediate) == hex(operands.substr(3));
  if (text.starts_with("lea") && operands.starts_with("-0x") && operands.ends_with("(%rbp),%rsp")) {
    return ours->reg == arch::encoded::rsp && ours->base == arch::encoded::rbp &&
           std::uint64_t(-ours->displacement) == hex(operands.substr(3));
  }
  const bool is_push_or_pop = text.starts_with("push ") || text.starts_with("pop ");
  return !is_push_or_pop || size > 2 || !operands.starts_with("%r") ||
         (ours->opcode_register == arch::encoded::rbp) == (operands == "%rbp");
}

void check_library(const char* name) {
  const std::string command = fmt::format("objdump -d --insn-width=15 '{}'", Library(name).path());
  std::FILE* listing = popen(command.c_str(), "r");
  REQUIRE(listing != nullptr);
  std::size_t count = 0;
  std::string differences;
  for (std::array<char, 4096> line{}; std::fgets(line.data(), line.size(), listing) != nullptr;) {
    const std::optional<Listed> listed = parse(line.data());
    if (!listed || listed->text.find("(bad)") != std::string_view::npos || listed->text.starts_with(".byte")) continue;
    ++count;
    if (!agrees(*listed) && differences.size() < 2000) differences += line.data();
  }
  CHECK(pclose(listing) == 0);
  CHECK(count > 50'000);
  CHECK(differences == "");
}

TEST_CASE("lengths, jump targets and stack adjustments agree with objdump throughout libc") {
  check_library("libc.so.6");
}

TEST_CASE("and throughout GMP") { check_library("libgmp.so.10"); }

TEST_CASE("and throughout libm, with its x87 and fused instructions") { check_library("libm.so.6"); }

}  // namespace
}  // namespace profrt::tests

#include <elf.h>

#include "symbolize/cpu/instruction_set.h"
#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

using namespace std::string_view_literals;

constexpr auto endbr64 = "\xf3\x0f\x1e\xfa"sv;
constexpr auto bnd_prefix = "\xf2"sv;
constexpr auto jump_through_rip = "\xff\x25"sv;
constexpr auto jump_near = "\xe9"sv;
constexpr auto jump_short = "\xeb"sv;
constexpr auto push_immediate = "\x68"sv;
constexpr auto move_to_r11d = "\x41\xbb"sv;

/// Steps over an instruction if it starts with `opcode`.
bool skip(Code& code, std::string_view opcode, std::size_t operand_size = 0) {
  if (!code.bytes.starts_with(opcode)) return false;
  code = {slice(code.bytes, opcode.size() + operand_size), code.address + opcode.size() + operand_size};
  return true;
}

/// Where a displacement that ends its instruction points.
template <typename Displacement>
std::optional<std::uint64_t> relative_target(Code operand) {
  const auto displacement = read_at<Displacement>(operand.bytes, 0);
  return displacement ? std::optional(operand.address + sizeof(Displacement) + *displacement) : std::nullopt;
}

std::optional<std::uint64_t> stub_slot(Code stub) {
  skip(stub, endbr64);
  skip(stub, move_to_r11d, 4);  // mold passes the relocation's index there
  skip(stub, bnd_prefix);
  return skip(stub, jump_through_rip) ? relative_target<std::int32_t>(stub) : std::nullopt;
}

std::optional<std::uint32_t> stub_relocation_index(Code stub) {
  skip(stub, endbr64);
  return skip(stub, push_immediate) ? read_at<std::uint32_t>(stub.bytes, 0) : std::nullopt;
}

/// Few linkers state it. A short stub is a six-byte jump and two bytes of padding.
std::uint64_t stub_size(std::string_view plt) {
  const bool is_short = plt.starts_with(jump_through_rip) && slice(plt, 6, 1) != push_immediate &&
                        (plt.size() == 8 || slice(plt, 8, 2) == jump_through_rip);
  return is_short ? 8 : 16;
}

StubCode stub_at(Code plt, std::uint64_t address) {
  const std::uint64_t size = stub_size(plt.bytes);
  const std::uint64_t offset = (address - plt.address) / size * size;
  const Code stub{slice(plt.bytes, offset, size), plt.address + offset};
  return {stub.address, stub_slot(stub), stub_relocation_index(stub)};
}

std::optional<std::uint64_t> thunk_target(Code function) {
  constexpr std::size_t largest_thunk = 9;
  if (function.bytes.size() > largest_thunk) return std::nullopt;
  skip(function, endbr64);
  if (skip(function, jump_near)) return relative_target<std::int32_t>(function);
  return skip(function, jump_short) ? relative_target<std::int8_t>(function) : std::nullopt;
}

/// What each `lea x(%rip), %reg` loads. Instructions are not told apart.
std::vector<std::uint64_t> loaded_addresses(Code function) {
  std::vector<std::uint64_t> addresses;
  for (std::size_t i = 0; i + 7 <= function.bytes.size(); ++i) {
    const auto byte = [&](std::size_t offset) { return static_cast<unsigned char>(function.bytes[i + offset]); };
    const bool is_wide_lea = (byte(0) & 0xfb) == 0x48 && byte(1) == 0x8d;
    const bool is_rip_relative = (byte(2) & 0xc7) == 0x05;
    if (is_wide_lea && is_rip_relative) {
      addresses.push_back(*relative_target<std::int32_t>({function.bytes.substr(i + 3), function.address + i + 3}));
    }
  }
  return addresses;
}

bool is_signal_return(Code code) {
  constexpr auto move_15_to_rax = "\x48\xc7\xc0\x0f\x00\x00\x00"sv;
  return skip(code, move_15_to_rax) && skip(code, "\x0f\x05"sv);
}

bool follows_atomic_count(Code around, std::uint64_t address) {
  constexpr std::size_t longest = 7;
  std::string_view code = slice(around.bytes, address - around.address - longest, longest);
  if (code.size() != longest) return false;
  for (; !code.empty(); code.remove_prefix(1)) {
    Code rest{code};
    if (!skip(rest, "\xf0"sv)) continue;
    if (!rest.bytes.empty() && (rest.bytes.front() & 0xf8) == 0x40) skip(rest, ""sv, 1);
    const bool has_immediate = skip(rest, "\x83"sv);
    if (!has_immediate && !skip(rest, "\x0f\xc1"sv) && !skip(rest, "\xff"sv) && !skip(rest, "\x29"sv)) continue;
    if (rest.bytes.empty()) continue;
    // Some registers can only be written with an index byte, or with a displacement.
    const auto operand = static_cast<unsigned char>(rest.bytes.front());
    const std::size_t size = 1 + ((operand & 7) == 4 ? 1 : 0) + (operand >> 6) + (has_immediate ? 1 : 0);
    if (operand >> 6 < 2 && rest.bytes.size() == size) return true;
  }
  return false;
}

std::uint64_t padding_size(Code code) {
  struct Filler {
    std::string_view opcode;
    std::size_t operand_size;
  };
  constexpr Filler fillers[] = {{"\x90"sv, 0},         {"\xcc"sv, 0},         {"\x00"sv, 0},
                                {"\x0f\x1f\x00"sv, 0}, {"\x0f\x1f\x40"sv, 1}, {"\x0f\x1f\x44"sv, 2},
                                {"\x0f\x1f\x80"sv, 4}, {"\x0f\x1f\x84"sv, 5}};
  const std::uint64_t start = code.address;
  for (Code next = code;; code = next) {
    while (skip(next, "\x66"sv) || skip(next, "\x2e"sv)) {
    }
    if (std::ranges::none_of(fillers, [&](Filler filler) { return skip(next, filler.opcode, filler.operand_size); })) {
      return code.address - start;
    }
  }
}

}  // namespace

constinit const InstructionSet x86_64_instructions = {.jump_slot_relocation = R_X86_64_JUMP_SLOT,
                                                      .data_slot_relocation = R_X86_64_GLOB_DAT,
                                                      .ifunc_relocation = R_X86_64_IRELATIVE,
                                                      .stub_at = stub_at,
                                                      .thunk_target = thunk_target,
                                                      .loaded_addresses = loaded_addresses,
                                                      .is_signal_return = is_signal_return,
                                                      .signal_return_name = "__restore_rt",
                                                      .follows_atomic_count = follows_atomic_count,
                                                      .padding_size = padding_size};

}  // namespace profrt::symbolize

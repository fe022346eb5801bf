#include <elf.h>

#include <array>
#include <utility>

#include "symbolize/cpu/aarch64_encoding.h"
#include "symbolize/cpu/instruction_set.h"
#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

using aarch64::Word;

constexpr std::uint64_t step = aarch64::instruction_size;

/// The registers that linkers may use between a call and its target.
constexpr unsigned x16 = 16;
constexpr unsigned x17 = 17;

Word word_at(Code code, std::uint64_t address) {
  return {read_at<std::uint32_t>(code.bytes, address - code.address).value_or(0), address};
}

/// The workaround for a fault of the Cortex-A53 turns some `adrp` into `adr`.
bool loads_address(Word word, unsigned destination) {
  return (word.is_adrp() || word.is_adr()) && word.destination() == destination;
}

/// An entry is 16 or 24 bytes, and no header says which. So it is found by the first of these that all linkers write:
///
///     [bti c]  adrp x16, PAGE;  ldr x17, [x16, OFFSET];  [add x16, x16, OFFSET]  [autia1716]  br x17  [nop]
StubCode stub_at(Code plt, std::uint64_t address) {
  constexpr std::uint64_t longest_entry = 32;
  constexpr std::uint32_t push_x16_and_x30 = 0xa9bf7bf0;
  address -= address % step;
  const std::uint64_t first = word_at(plt, address).is_bti() ? address + step : address;
  for (std::uint64_t back = 0; back < longest_entry; back += step) {
    const Word page = word_at(plt, first - back);
    const Word load = word_at(plt, page.address + step);
    if (!loads_address(page, x16) || !load.is_ldr() || load.source() != x16) continue;
    const Word before = word_at(plt, page.address - step);
    if (before.bits == push_x16_and_x30) break;  // The header, which calls the loader.
    return {before.is_bti() ? before.address : page.address, page.target().value_or(0) + load.immediate() * 8};
  }
  return {address};
}

/// The target and the size of the veneer that starts at `start`.
std::optional<std::pair<std::uint64_t, std::uint64_t>> read_veneer(Code code, std::uint64_t start) {
  constexpr std::uint32_t add_x17_to_x16 = 0x8b110210;
  const auto word = [&](unsigned index) { return word_at(code, start + index * step); };
  const std::uint64_t loaded = word(0).target().value_or(0);
  if (loads_address(word(0), x16) && word(1).is_add() && word(1).source() == x16 && word(2).is_br(x16))
    return std::pair(loaded + word(1).immediate(), 3 * step);

  // Beyond 4 GiB, the target or its distance is a literal after the code.
  const auto literal = read_at<std::uint64_t>(code.bytes, loaded - code.address);
  if (!word(0).is_literal_load() || word(0).destination() != x16 || !literal) return std::nullopt;
  if (word(1).is_br(x16)) return std::pair(*literal, 2 * step);
  if (loads_address(word(1), x17) && word(2).bits == add_x17_to_x16 && word(3).is_br(x16))
    return std::pair(*literal + word(1).target().value_or(0), 4 * step);
  return std::nullopt;
}

std::optional<Veneer> veneer_at(Code stretch, std::uint64_t address) {
  for (std::uint64_t back = 0; back < 4 * step; back += step) {
    const std::uint64_t start = address - address % step - back;
    if (const auto found = read_veneer(stretch, start); found && back < found->second)
      return Veneer{start, found->first};
  }
  return std::nullopt;
}

std::optional<std::uint64_t> thunk_target(Code function) {
  Word word = word_at(function, function.address);
  while (word.is_hint()) word = word_at(function, word.address + step);
  const bool is_last = word.address + step == function.address + function.bytes.size();
  return word.is_b() && is_last ? word.target() : std::nullopt;
}

/// An address takes an `adrp` and an `add`, which may lie far apart. So the pages in the registers are followed along
/// each branch. Code that is reached twice is read once, with the pages of the first way there.
std::vector<std::uint64_t> loaded_addresses(Code function) {
  using Pages = std::array<std::optional<std::uint64_t>, 32>;
  std::vector<std::uint64_t> addresses;
  std::vector<bool> is_read(function.bytes.size() / step);
  std::vector<std::pair<std::uint64_t, Pages>> pending{{function.address, {}}};
  while (!pending.empty()) {
    auto [address, pages] = pending.back();
    pending.pop_back();
    for (std::uint64_t index = (address - function.address) / step; index < is_read.size() && !is_read[index];
         ++index) {
      is_read[index] = true;
      const Word word = word_at(function, function.address + index * step);
      const std::uint64_t target = word.target().value_or(0);
      if (word.is_b() || word.is_conditional_branch()) pending.emplace_back(target, pages);
      if (word.is_b() || word.leaves_by_register()) break;
      if (word.is_adr()) addresses.push_back(target);
      if (const auto page = pages[word.source()]; page && word.is_add()) addresses.push_back(*page + word.immediate());
      if (word.is_adrp()) pages[word.destination()] = target;
      if (word.is_adr() || word.is_add() || word.is_ldr()) pages[word.destination()].reset();
    }
  }
  return addresses;
}

bool is_signal_return(Code code) {
  constexpr std::uint32_t move_139_to_x8 = 0xd2801168;
  constexpr std::uint32_t system_call = 0xd4000001;
  return word_at(code, code.address).bits == move_139_to_x8 && word_at(code, code.address + step).bits == system_call;
}

/// Without the `ldadd` of ARMv8.1 it takes a loop, in any part of which the time goes:
///
///     ldxr w0, [x1];  add w2, w0, w3;  stxr w4, w2, [x1];  cbnz w4, again
bool follows_atomic_count(Code around, std::uint64_t address) {
  // A caller's address is the last byte of its call.
  if (address % step != 0) return false;
  if (word_at(around, address - step).is(0xff20fc00, 0xb8200000)) return true;  // ldadd and stadd, in any order
  for (std::uint64_t back = step; back <= 4 * step; back += step) {
    const Word load = word_at(around, address - back);
    const Word change = word_at(around, load.address + step);
    const Word store = word_at(around, load.address + 2 * step);
    const bool adds_or_subtracts = change.is(0xbf200000, 0x0b000000) || change.is(0xbf800000, 0x11000000);
    if (load.is(0xffff7c00, 0x885f7c00) && adds_or_subtracts && store.is(0xffe07c00, 0x88007c00)) return true;
  }
  return false;
}

std::optional<std::uint64_t> call_target(Code code) {
  const Word word = word_at(code, code.address);
  return word.is_bl() ? word.target() : std::nullopt;
}

std::uint64_t padding_size(Code code) {
  std::uint64_t size = 0;
  for (; size + step <= code.bytes.size(); size += step) {
    if (const Word word = word_at(code, code.address + size); word.bits != 0 && !word.is_nop()) break;
  }
  return size;
}

}  // namespace

constinit const InstructionSet aarch64_instructions = {.jump_slot_relocation = R_AARCH64_JUMP_SLOT,
                                                       .data_slot_relocation = R_AARCH64_GLOB_DAT,
                                                       .ifunc_relocation = R_AARCH64_IRELATIVE,
                                                       .stub_at = stub_at,
                                                       .veneer_at = veneer_at,
                                                       .thunk_target = thunk_target,
                                                       .loaded_addresses = loaded_addresses,
                                                       .is_signal_return = is_signal_return,
                                                       .signal_return_name = "__kernel_rt_sigreturn",
                                                       .follows_atomic_count = follows_atomic_count,
                                                       .call_target = call_target,
                                                       .padding_size = padding_size};

}  // namespace profrt::symbolize

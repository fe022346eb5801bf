#include "runtime/arch/detour.h"

#include <algorithm>

#include "runtime/arch/aarch64/instruction.h"

/// In detour_gates.S.
extern "C" [[gnu::visibility("hidden")]] void profrt_call_keeping_all();
extern "C" [[gnu::visibility("hidden")]] void profrt_call_keeping_all_but_result();

namespace profrt::arch {
namespace {

constexpr std::size_t gate_offset = 144;
/// How far past an entry a jump back to it is looked for.
constexpr std::size_t longest_function = 4096;

bool is_near(std::uintptr_t from, std::uintptr_t to) noexcept {
  // Less than the 128 MiB that a jump reaches, by more than any detour's size.
  constexpr std::uintptr_t reach = 127 << 20;
  return to - from + reach < 2 * reach;
}

/// Under BTI, a call through a pointer must land on such an instruction, so the jump goes after one.
std::size_t pad_size(std::uintptr_t entry) noexcept {
  const Instruction first = Instruction::at(entry);
  return first.is_landing_pad() || first.signs_return_address() ? instruction_size : 0;
}

/// Whether the function jumps back into the bytes that change. A jump to its very entry is as good as a tail call, and
/// `may_loop` allows it. Otherwise it counts until the function seems to have ended.
bool has_jump_into(os::AddressRange changed, os::AddressRange text, bool may_loop) noexcept {
  std::uintptr_t furthest = changed.low;
  bool has_ended = false;
  const std::uintptr_t end = std::min(text.high, changed.low + longest_function);
  for (std::uintptr_t place = changed.low; place + instruction_size <= end; place += instruction_size) {
    const Instruction instruction = Instruction::at(place);
    const Flow flow = instruction.flow();
    if (flow == Flow::branch || flow == Flow::jump) {
      const std::uintptr_t target = instruction.target(place);
      if (changed.contains(target) && (target != changed.low || !(may_loop || has_ended))) return true;
      if (flow == Flow::branch && target < end) furthest = std::max(furthest, target);
    }
    has_ended |= (flow == Flow::jump || flow == Flow::returns) && place >= furthest;
  }
  return false;
}

/// Instructions are fetched through a cache of their own, which stores do not reach.
void publish_code(os::AddressRange code) noexcept {
  constexpr std::uintptr_t smallest_line = 16;
  const std::uintptr_t first = code.low & ~(smallest_line - 1);
  for (std::uintptr_t line = first; line < code.high; line += smallest_line)
    asm volatile("dc cvau, %0" : : "r"(line) : "memory");
  asm volatile("dsb ish" : : : "memory");
  for (std::uintptr_t line = first; line < code.high; line += smallest_line)
    asm volatile("ic ivau, %0" : : "r"(line) : "memory");
  asm volatile("dsb ish; isb" : : : "memory");
}

class Assembler {
 public:
  explicit Assembler(std::uintptr_t address) noexcept : start_(address), next_(address) {}
  ~Assembler() { publish_code({start_, next_}); }

  void put(std::uint32_t bits) noexcept {
    __builtin_memcpy(reinterpret_cast<void*>(next_), &bits, instruction_size);
    next_ += instruction_size;
  }

  /// `movz`, and three of `movk`.
  void set(unsigned number, std::uint64_t value) noexcept {
    for (std::uint32_t part = 0; part < 4; ++part)
      put((part == 0 ? 0xd2800000 : 0xf2800000) | part << 21 | (value >> 16 * part & 0xffff) << 5 | number);
  }

  /// `adrp` and `add`
  void set_nearby(unsigned number, std::uintptr_t address) noexcept {
    const std::uint32_t pages = (address >> 12) - (next_ >> 12);
    put(0x90000000 | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5 | number);
    put(0x91000000 | (address & 0xfff) << 10 | number << 5 | number);
  }

  void jump_near(std::uintptr_t target) noexcept { put(0x14000000 | ((target - next_) >> 2 & 0x3ffffff)); }
  void jump_through(unsigned number) noexcept { put(0xd61f0000 | number << 5); }

  /// Into the middle of a function, in three instructions. Only `ret` may land where there is no landing pad.
  void go_on_at(std::uintptr_t target) noexcept {
    if (is_near(next_, target)) {
      jump_near(target);
      put(Instruction::nop);
      return put(Instruction::nop);
    }
    set_nearby(encoded::ip1, target);
    put(0xd65f0000 | encoded::ip1 << 5);
  }

  /// The branch leads two instructions on, past a jump over `go_on_at`.
  void branch(Instruction instruction, std::uintptr_t target) noexcept {
    const std::uint32_t distance_bits = instruction.matches(0x7e000000, 0x36000000) ? 0x3fff << 5 : 0x7ffff << 5;
    put((instruction.bits & ~distance_bits) | 2 << 5);
    jump_near(next_ + 4 * instruction_size);
    go_on_at(target);
  }

 private:
  std::uintptr_t start_;
  std::uintptr_t next_;
};

}  // namespace

bool Detour::copy_entry(os::AddressRange text) const noexcept {
  if (entry_ % instruction_size != 0 || !text.contains(entry_, jump_size)) return false;
  const bool is_far = !is_near(entry_, room_);
  const os::AddressRange changed{entry_, entry_ + pad_size(entry_) + (is_far ? 3 : 1) * instruction_size};
  // A gate that keeps registers would add a frame for each round of a loop.
  if (has_jump_into(changed, text, kept_ == KeptRegisters::as_for_any_call)) return false;
  Assembler out(room_);
  bool has_ended = false;
  for (std::uintptr_t place = changed.low; place < changed.high; place += instruction_size) {
    const Instruction instruction = Instruction::at(place);
    // A function that is shorter than the jump needs padding after it.
    if (has_ended) {
      if (instruction.bits != Instruction::nop && instruction.bits != 0) return false;
      continue;
    }
    const Flow flow = instruction.flow();
    has_ended = flow == Flow::jump || flow == Flow::computed_jump || flow == Flow::returns;
    // A call must return to the function's own code, where exceptions find their tables.
    const bool returns_here =
        flow == Flow::computed_call || (flow == Flow::call && place + instruction_size < changed.high);
    if (returns_here || flow == Flow::traps || instruction.loads_literal() ||
        (is_far && instruction.writes(encoded::ip1)))
      return false;
    if (flow == Flow::call) out.set(encoded::lr, changed.high);
    if (flow == Flow::branch) {
      out.branch(instruction, instruction.target(place));
    } else if (flow == Flow::jump || flow == Flow::call) {
      out.go_on_at(instruction.target(place));
    } else if (instruction.forms_address()) {
      out.set(instruction.result(), instruction.formed_address(place));
    } else {
      out.put(instruction.bits);
    }
  }
  out.go_on_at(changed.high);
  return true;
}

void Detour::lead_to(std::uintptr_t hook) const noexcept {
  Assembler out(room_ + gate_offset);
  out.set(encoded::ip0, hook);
  if (kept_ == KeptRegisters::as_for_any_call) return out.jump_through(encoded::ip0);
  const auto keeper = kept_ == KeptRegisters::all ? profrt_call_keeping_all : profrt_call_keeping_all_but_result;
  out.set(encoded::ip1, reinterpret_cast<std::uintptr_t>(keeper));
  out.jump_through(encoded::ip1);
}

void Detour::open() const noexcept {
  Assembler out(entry_);
  if (pad_size(entry_) != 0) out.put(Instruction::landing_pad);
  if (is_near(entry_, room_)) return out.jump_near(room_ + gate_offset);
  out.set_nearby(encoded::ip0, room_ + gate_offset);
  out.jump_through(encoded::ip0);
}

std::uintptr_t Detour::target_of(std::uintptr_t entry) noexcept {
  const std::uintptr_t place = entry + pad_size(entry);
  const Instruction first = Instruction::at(place);
  if (first.flow() == Flow::jump) return first.target(place);
  const Instruction second = Instruction::at(place + instruction_size);
  return first.forms_page() && second.adds_constant() ? first.formed_address(place) + second.constant() : 0;
}

}  // namespace profrt::arch

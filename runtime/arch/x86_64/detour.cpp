#include "runtime/arch/detour.h"

#include <algorithm>
#include <initializer_list>

#include "runtime/arch/x86_64/instruction.h"

/// In detour_gates.S.
extern "C" [[gnu::visibility("hidden")]] void profrt_call_keeping_all();
extern "C" [[gnu::visibility("hidden")]] void profrt_call_keeping_all_but_result();

namespace profrt::arch {
namespace {

using Map = Instruction::Map;

constexpr std::size_t gate_offset = 64;
constexpr std::uint8_t jump_opcode = 0xe9;
/// How far past an entry a jump back to it is looked for.
constexpr std::size_t longest_function = 4096;

enum class Flow : std::uint8_t { goes_on, branch, jump, call, ends, cannot_move };

Flow flow_of(const Instruction& instruction) noexcept {
  const std::uint8_t opcode = instruction.opcode;
  if (instruction.map == Map::two_byte)
    return opcode >> 4 == 8 ? Flow::branch : opcode == 0x0b ? Flow::ends : Flow::goes_on;
  if (instruction.map != Map::one_byte) return Flow::goes_on;
  if (opcode >> 4 == 7) return Flow::branch;
  if (opcode == jump_opcode || opcode == 0xeb) return Flow::jump;
  if (opcode == 0xe8) return Flow::call;
  if (opcode == 0xc3 || (opcode == 0xff && instruction.operation == 4)) return Flow::ends;
  // A debugger's breakpoint, `loop`, `xbegin`, and an indirect call, which would return to code with no unwind table.
  const bool is_odd = opcode == 0xcc || (opcode & 0xfc) == 0xe0 || (opcode == 0xc7 && instruction.operation == 7) ||
                      (opcode == 0xff && instruction.operation == 2);
  return is_odd ? Flow::cannot_move : Flow::goes_on;
}

bool is_padding(const Instruction& instruction) noexcept {
  if (instruction.map == Map::two_byte) return instruction.opcode == 0x1f;
  return instruction.map == Map::one_byte && (instruction.opcode == 0x90 || instruction.opcode == 0xcc);
}

std::optional<Instruction> instruction_at(std::uintptr_t address, os::AddressRange text) noexcept {
  if (!text.contains(address)) return std::nullopt;
  return decode_instruction({reinterpret_cast<const std::uint8_t*>(address), text.high - address});
}

/// Whether the function jumps back into the bytes that change. A jump to its very entry is as good as a tail call, and
/// `may_loop` allows it. Otherwise it counts until the function seems to have ended.
bool has_jump_into_entry(std::uintptr_t entry, os::AddressRange text, bool may_loop) noexcept {
  std::uintptr_t furthest = entry;
  bool has_ended = false;
  for (std::uintptr_t next = entry; next < entry + longest_function;) {
    const std::optional<Instruction> instruction = instruction_at(next, text);
    if (!instruction) return false;
    next += instruction->size;
    const Flow flow = flow_of(*instruction);
    if (flow == Flow::branch || flow == Flow::jump) {
      const std::uintptr_t target = next + instruction->immediate;
      if (target - entry < jump_size && (target != entry || !(may_loop || has_ended))) return true;
      if (target < entry + longest_function && (flow == Flow::branch || instruction->size < jump_size))
        furthest = std::max(furthest, target);
    }
    has_ended |= (flow == Flow::jump || flow == Flow::ends) && next > furthest;
  }
  return false;
}

/// A return must then go to where a real call came from.
bool has_shadow_stack() noexcept {
  std::uintptr_t pointer = 0;
  asm volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(pointer));  // rdsspq, which otherwise does nothing.
  return pointer != 0;
}

class Assembler {
 public:
  explicit Assembler(std::uintptr_t address) noexcept : next_(address) {}

  [[nodiscard]] std::uintptr_t next() const noexcept { return next_; }

  template <typename T>
  void put(T value) noexcept {
    __builtin_memcpy(reinterpret_cast<void*>(next_), &value, sizeof value);
    next_ += sizeof value;
  }

  /// An instruction that ends in the distance to `target`.
  void put_relative(std::initializer_list<std::uint8_t> opcode, std::uintptr_t target) noexcept {
    for (const std::uint8_t byte : opcode) put(byte);
    put(static_cast<std::uint32_t>(target - (next_ + 4)));
  }

  void jump(std::uintptr_t target) noexcept { put_relative({jump_opcode}, target); }
  void jump_through(std::uintptr_t word) noexcept { put_relative({0xff, 0x25}, word); }
  void push_from(std::uintptr_t word) noexcept { put_relative({0xff, 0x35}, word); }

  /// An instruction that does not branch by a distance, but may address memory by one.
  void copy(std::uintptr_t address, const Instruction& instruction) noexcept {
    const std::uintptr_t start = next_;
    for (std::size_t index = 0; index < instruction.size; ++index) put(os::peek<std::uint8_t>(address + index));
    if (instruction.base == encoded::rip) {
      Assembler(start + instruction.displacement_offset)
          .put(static_cast<std::uint32_t>(instruction.displacement + address - start));
    }
  }

 private:
  std::uintptr_t next_;
};

}  // namespace

bool Detour::copy_entry(os::AddressRange text) const noexcept {
  // A gate that keeps registers would add a frame for each round of a loop.
  if (has_jump_into_entry(entry_, text, kept_ == KeptRegisters::as_for_any_call)) return false;
  Assembler out(room_);
  std::uintptr_t next = entry_;
  for (bool has_ended = false; next < entry_ + jump_size;) {
    const std::uintptr_t address = next;
    const std::optional<Instruction> instruction = instruction_at(address, text);
    if (!instruction) return false;
    next += instruction->size;
    // A function that is shorter than a jump needs padding after it.
    if (has_ended) {
      if (!is_padding(*instruction)) return false;
      continue;
    }
    const std::uintptr_t target = next + instruction->immediate;
    const Flow flow = flow_of(*instruction);
    has_ended = flow == Flow::jump || flow == Flow::ends;
    if (flow == Flow::cannot_move || (flow == Flow::call && has_shadow_stack())) return false;
    if (flow == Flow::branch) {
      out.put_relative({0x0f, static_cast<std::uint8_t>(0x80 | (instruction->opcode & 0xf))}, target);
    } else if (flow == Flow::jump) {
      out.jump(target);
    } else if (flow == Flow::call) {
      // It returns to the function's own code, where exceptions find their tables.
      out.push_from(out.next() + 6 + jump_size);
      out.jump(target);
      out.put(next);
    } else {
      out.copy(address, *instruction);
    }
  }
  out.jump(next);
  return true;
}

void Detour::lead_to(std::uintptr_t hook) const noexcept {
  const std::uintptr_t words = room_ + size - 16;
  Assembler data(words);
  data.put(hook);
  data.put(kept_ == KeptRegisters::all ? profrt_call_keeping_all : profrt_call_keeping_all_but_result);
  Assembler out(room_ + gate_offset);
  if (kept_ == KeptRegisters::as_for_any_call) return out.jump_through(words);
  out.push_from(words);
  out.jump_through(words + 8);
}

void Detour::open() const noexcept { Assembler(entry_).jump(room_ + gate_offset); }

std::uintptr_t Detour::target_of(std::uintptr_t entry) noexcept {
  return os::peek<std::uint8_t>(entry) == jump_opcode ? entry + jump_size + os::peek<std::int32_t>(entry + 1) : 0;
}

}  // namespace profrt::arch

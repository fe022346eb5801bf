#pragma once

// The few instructions that say where a stub, a thunk or an IFUNC resolver leads. Nothing is ever run, so the files of
// any CPU can be read on any other.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace profrt::symbolize {

struct Code {
  std::string_view bytes;
  std::uint64_t address = 0;
};

/// One entry of a PLT, or its header.
struct StubCode {
  std::uint64_t start = 0;
  std::optional<std::uint64_t> slot = {};              ///< The GOT slot that it jumps through.
  std::optional<std::uint32_t> relocation_index = {};  ///< What its lazy half asks the loader for.
};

/// Code that a linker adds where a branch cannot reach its target.
struct Veneer {
  std::uint64_t start = 0;
  std::uint64_t target = 0;
};

/// What the symbolizer knows of one CPU. Each function accepts any bytes.
struct InstructionSet {
  /// The types of relocation that fill a stub's slot.
  std::uint32_t jump_slot_relocation = 0;
  std::uint32_t data_slot_relocation = 0;
  std::uint32_t ifunc_relocation = 0;

  /// `plt` is a whole section, and contains `address`.
  StubCode (*stub_at)(Code plt, std::uint64_t address) = nullptr;

  /// The veneer that holds `address`, in a stretch of code that belongs to no function. Null if the CPU needs none.
  std::optional<Veneer> (*veneer_at)(Code stretch, std::uint64_t address) = nullptr;

  /// The target of a function that is one jump and nothing else.
  std::optional<std::uint64_t> (*thunk_target)(Code function) = nullptr;

  /// The addresses that a function puts in registers. There may be false ones, so the caller must check each.
  std::vector<std::uint64_t> (*loaded_addresses)(Code function) = nullptr;

  /// Whether `code` starts with the return from a signal handler, and what that is usually called.
  bool (*is_signal_return)(Code code) = nullptr;
  std::string_view signal_return_name;

  /// Whether a sample at `address` was held up by an atomic addition to, or subtraction from, the 32 bits that a
  /// register points at. `around` has the code on both sides, up to `atomic_count_reach` bytes of each.
  bool (*follows_atomic_count)(Code around, std::uint64_t address) = nullptr;

  /// The target of the direct call that `code` starts with. Null if compilers call no function for an atomic count.
  std::optional<std::uint64_t> (*call_target)(Code code) = nullptr;

  /// How many bytes of alignment padding `code` starts with.
  std::uint64_t (*padding_size)(Code code) = nullptr;
};

inline constexpr std::uint64_t atomic_count_reach = 16;

extern const InstructionSet x86_64_instructions;
extern const InstructionSet aarch64_instructions;

/// By an ELF header's `e_machine`. Null for a CPU that profrt does not run on.
[[nodiscard]] const InstructionSet* instruction_set_of(std::uint16_t machine);

}  // namespace profrt::symbolize

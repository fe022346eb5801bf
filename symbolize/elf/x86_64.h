#pragma once

// The few x86-64 instructions that say where a stub, a thunk or an IFUNC resolver leads. Nothing is ever run.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace profrt::symbolize::x86_64 {

struct Code {
  std::string_view bytes;
  std::uint64_t address = 0;
};

/// The GOT slot that a PLT stub jumps through.
[[nodiscard]] std::optional<std::uint64_t> stub_slot(Code stub);

/// The relocation that the lazy half of a PLT stub asks the loader for.
[[nodiscard]] std::optional<std::uint32_t> stub_relocation_index(Code stub);

/// The target of a function that is one jump and nothing else.
[[nodiscard]] std::optional<std::uint64_t> thunk_target(Code function);

/// What each `lea x(%rip), %reg` loads. Instructions are not told apart, so the caller must check each result.
[[nodiscard]] std::vector<std::uint64_t> loaded_addresses(Code function);

/// Whether `code` starts with the return from a signal handler.
[[nodiscard]] bool is_signal_return(Code code);

inline constexpr std::size_t longest_atomic_count = 7;

/// Whether `code` ends with a locked addition to, or subtraction from, the 32 bits that a register points at.
[[nodiscard]] bool ends_with_atomic_count(std::string_view code);

/// How many bytes of alignment padding `code` starts with.
[[nodiscard]] std::uint64_t padding_size(Code code);

}  // namespace profrt::symbolize::x86_64

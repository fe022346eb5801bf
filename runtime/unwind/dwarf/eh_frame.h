#pragma once

// Finding the entry of .eh_frame that describes an address. Nothing here trusts the tables. All of it is signal-safe.

#include <cstdint>
#include <optional>

#include "runtime/os/elf_image.h"
#include "runtime/unwind/dwarf/byte_reader.h"

namespace profrt::unwind {

/// A frame description entry, with what it takes from its common entry.
struct Fde {
  os::AddressRange code;
  ByteReader common_program;
  ByteReader program;
  std::uint64_t code_factor = 1;
  std::int64_t data_factor = 1;
  std::uint8_t pointer_encoding = 0;
  bool is_signal_frame = false;
  /// Assembly may keep its return address in another register than the link register.
  std::uint8_t return_column = 0;
};

/// The entry at `address`, which like its common entry must lie inside `frames`.
[[nodiscard]] std::optional<Fde> parse_fde(os::AddressRange frames, std::uintptr_t address) noexcept;

[[nodiscard]] std::optional<Fde> find_fde(const os::CodeImage& image, std::uintptr_t address) noexcept;

/// Whether no described function starts between two addresses.
[[nodiscard]] bool in_same_uncovered_range(const os::CodeImage& image, std::uintptr_t one,
                                           std::uintptr_t other) noexcept;

/// Points `image` at the table in its .eh_frame_hdr. False if it has none.
bool use_linker_index(os::CodeImage& image) noexcept;

/// Gives `image` a table of its own, for the .eh_frame section at `section`. The memory is never released.
void build_index(os::CodeImage& image, os::AddressRange section) noexcept;

}  // namespace profrt::unwind

#pragma once

// Sends the calls of a function elsewhere by changing its code. Each CPU's cpu_detour.h defines these constants:
//
//   jump_size      How many bytes at the function's entry change.
//   detour_size    How much room a detour takes.
//   detour_reach   How far that room may lie from the function, and from all that the function refers to.

#include <cstdint>

#include "cpu_detour.h"
#include "runtime/os/elf_image.h"

namespace profrt::arch {

/// The registers that a function's caller finds unchanged.
enum class KeptRegisters : std::uint8_t {
  as_for_any_call,
  // With these, one more frame lies between the caller and the hook.
  all_but_result,
  all,
};

///     entry:  jump to the gate         original:  the first instructions
///     rest:   ...                                 jump to the rest
///                                      gate:      jump to the hook, which calls `original`
class Detour {
 public:
  static constexpr std::size_t size = detour_size;

  /// `room` is writable until `open`, and executable from then on.
  Detour(std::uintptr_t entry, std::uintptr_t room, KeptRegisters kept) noexcept
      : entry_(entry), room_(room), kept_(kept) {}

  /// Writes `original`. False if those instructions cannot run elsewhere, or if other code jumps in among them. `text`
  /// is readable, and holds the function.
  [[nodiscard]] bool copy_entry(os::AddressRange text) const noexcept;
  [[nodiscard]] std::uintptr_t original() const noexcept { return room_; }
  /// Writes the gate.
  void lead_to(std::uintptr_t hook) const noexcept;
  /// Writes the jump at the entry.
  void open() const noexcept;

  /// Where the jump at `entry` leads, or 0 if there is none such as `open` writes.
  [[nodiscard]] static std::uintptr_t target_of(std::uintptr_t entry) noexcept;

 private:
  std::uintptr_t entry_;
  std::uintptr_t room_;
  KeptRegisters kept_;
};

/// Writable pages for the detours of an image's functions. Empty if there is no room that a jump reaches.
[[nodiscard]] os::AddressRange map_room_near(const os::ElfImage& image, std::size_t size) noexcept;

}  // namespace profrt::arch

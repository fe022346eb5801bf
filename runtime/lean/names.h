#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/lean/heap_reader.h"

namespace profrt::lean {

/// Gives a function an id; 0 if there is no room. `symbol` is its name as Lean's
/// compiler could have mangled it, so that the report treats it like a compiled function's.
using Interner = std::uint32_t (*)(void* context, std::string_view symbol) noexcept;

/// Turns Lean's `Name` objects into ids. Spelling one out costs a system call for each page that its parts lie on, so
/// the ids are remembered. Zeroed memory remembers none. Signal-safe.
class NameIds {
 public:
  /// Nothing if there is no name at `address`.
  [[nodiscard]] std::optional<std::uint32_t> id_of(std::uintptr_t address, HeapReader& heap, Interner intern,
                                                   void* context) noexcept;

 private:
  /// Each is an id in the low bits, under the rest of a key made of the object's address and Lean's hash of it.
  std::array<std::atomic<std::uint64_t>, 4096> known_;
};

}  // namespace profrt::lean

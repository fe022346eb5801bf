#pragma once

#include <cstdint>
#include <string_view>

#include "format/hash.h"
#include "runtime/lean/names.h"

namespace profrt::stack {

/// A function of an interpreted program, or a name of generated code.
struct Function {
  std::string_view name;
  std::string_view file;
  std::uint32_t line = 0;

  [[nodiscard]] std::uint64_t hash() const noexcept {
    return format::hash_bytes(name.data(), name.size(),
                              format::hash_bytes(file.data(), file.size(), std::uint64_t{line} << 32));
  }
};

/// Gives ids to the interpreted functions that a stack holds. What an id means is up to the table's owner.
struct FunctionTable {
  /// 0 if there is no room. Signal-safe.
  std::uint32_t (*intern)(void* owner, const Function& function) noexcept;
  void* owner;
  lean::NameIds& lean_ids;  ///< Remembers this table's ids only.
};

}  // namespace profrt::stack

#pragma once

// Reads what Lean's parser makes. An object of an unexpected shape gives an empty answer.

#include <cstddef>
#include <string_view>

#include "runtime/base/text.h"
#include "runtime/lean/objects.h"

namespace profrt::lean {

using NameText = base::Text<1024>;

struct Token {
  std::string_view text;
  std::size_t line = 0;  ///< 0 if it is not in the file: a macro made it.
};

[[nodiscard]] bool is_end_of_input(Object* command) noexcept;

/// The source of the file, from its `FileMap`.
class SourceFile {
 public:
  explicit SourceFile(Object* file_map) noexcept
      : size_(text(field(file_map, 0, 0)).size()), line_starts_(elements(field(file_map, 0, 1))) {}

  /// The word that says which tactic this is. A mere sequence of tactics has none.
  [[nodiscard]] Token keyword_of_tactic(Object* tactic) const noexcept;

  /// Writes what a command declares, or else its keyword and its line. Returns that line.
  std::size_t describe_command(Object* command, Object* current_namespace, NameText& name) const noexcept;

 private:
  [[nodiscard]] Token token_of(Object* leaf) const noexcept;
  [[nodiscard]] Token keyword_of_command(Object* syntax, int depth) const noexcept;
  std::size_t add_declared_names(Object* syntax, Object* current_namespace, int depth, NameText& names) const noexcept;

  std::size_t size_;
  std::span<Object*> line_starts_;
};

}  // namespace profrt::lean

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

namespace profrt::symbolize {

using DeclarationLines = std::unordered_map<std::string, std::uint32_t>;

struct Ilean {
  DeclarationLines lines;  ///< Counted from 1: as many as come before any damage.
  bool is_whole = false;   ///< If so, a name that `lines` lacks is not declared in the module's source.
};

/// Reads an `.ilean` file, with a `decls` table or, as up to Lean 4.26, with `references` alone.
[[nodiscard]] Ilean parse_ilean(std::string_view json);

}  // namespace profrt::symbolize

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

namespace profrt::symbolize {

using DeclarationLines = std::unordered_map<std::string, std::uint32_t>;

/// The line, counted from 1, of each declaration in an `.ilean` file: as many as come before any damage.
[[nodiscard]] DeclarationLines parse_ilean(std::string_view json);

}  // namespace profrt::symbolize

#pragma once

#include <string_view>

namespace profrt::symbolize {

/// If `symbol` is one that GNU ld, lld or mold gives an aarch64 veneer, the symbol that it leads to. Otherwise empty.
[[nodiscard]] std::string_view veneer_target(std::string_view symbol);

}  // namespace profrt::symbolize

#pragma once

#include <cstdint>

namespace profrt::model {

/// An index into one of a profile's tables.
using Id = std::uint32_t;
inline constexpr Id none = UINT32_MAX;

}  // namespace profrt::model

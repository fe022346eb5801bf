#pragma once

#include <cstdint>

namespace profrt::symbolize {

enum class Language : std::uint8_t { c_or_unknown, cpp, rust, lean, ocaml, d, fortran, ada, pascal };

}  // namespace profrt::symbolize

#pragma once

// One demangler for each language. Each takes a symbol with no clone suffix, and declines what is not wholly its own.

#include <optional>
#include <string_view>

#include "symbolize/demangle.h"

namespace profrt::symbolize {

[[nodiscard]] std::optional<Demangled> demangle_cpp(std::string_view symbol);
[[nodiscard]] std::optional<Demangled> demangle_d(std::string_view symbol);
[[nodiscard]] std::optional<Demangled> demangle_lean(std::string_view symbol, Origin origin);
[[nodiscard]] std::optional<Demangled> demangle_ocaml(std::string_view symbol);
[[nodiscard]] std::optional<Demangled> demangle_rust(std::string_view symbol);

}  // namespace profrt::symbolize

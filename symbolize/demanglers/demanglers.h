#pragma once

// One demangler for each language. Each takes a symbol with no clone suffix, and declines what is not wholly its own.

#include <optional>
#include <string_view>

#include "symbolize/demangle.h"

namespace profrt::symbolize {

[[nodiscard]] std::optional<Demangled> demangle_cpp(std::string_view symbol);
[[nodiscard]] std::optional<Demangled> demangle_d(std::string_view symbol);
[[nodiscard]] std::optional<Demangled> demangle_fortran(std::string_view symbol);
[[nodiscard]] std::optional<Demangled> demangle_lean(std::string_view symbol, LanguageHint hint);
[[nodiscard]] std::optional<Demangled> demangle_ocaml(std::string_view symbol);
[[nodiscard]] std::optional<Demangled> demangle_pascal(std::string_view symbol);
[[nodiscard]] std::optional<Demangled> demangle_rust(std::string_view symbol);

/// Ada's symbols are ordinary C names, so this is only for a name that DWARF says is Ada's.
[[nodiscard]] Demangled decode_ada(std::string_view name);

}  // namespace profrt::symbolize

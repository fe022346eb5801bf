#pragma once

// The labels of a Lean file that is being checked, which a report turns into frames. The declaration is the outermost
// region. No program's own key starts as these do.

#include <string_view>

namespace profrt::format::lean_file {

inline constexpr std::string_view path_key = "\2path";
inline constexpr std::string_view declaration_line_key = "\2line";
inline constexpr std::string_view tactic_line_key = "\2tactic line";
/// The return address, in the library's file, at which it waits for that command or tactic. The frames outside are left
/// out: they are hundreds, and would be repeated for each line.
inline constexpr std::string_view entry_key =
    "\2"
    "entry";
inline constexpr std::string_view library = "libprofrt-lean-checker.so";
// These two are also shown as labels, without the first byte.
inline constexpr std::string_view tactic_key = "\2tactic";
inline constexpr std::string_view phase_key = "\2phase";

}  // namespace profrt::format::lean_file

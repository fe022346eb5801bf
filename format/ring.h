#pragma once

// The names in the folder of a ring: the files that PROFRT_KEEP makes. See docs/file-format.md.

#include <string_view>

namespace profrt::format::ring {

/// A chunk is PROGRAM.PID-RECORDING, then this, then its start in Unix microseconds, then `.profrt`.
constexpr std::string_view time_prefix = "-t";

/// The list of the files that may be removed, which only the runtime reads.
constexpr std::string_view index_name = ".ring";

/// A copy of a module's file lies in this subfolder. Its name is its build id, or else its fingerprint, then a dash
/// and its modification time, in hexadecimal.
constexpr std::string_view binaries_folder = ".binaries";
/// That of a copy that lacks the debug sections also has this.
constexpr std::string_view symbols_suffix = ".symbols";

}  // namespace profrt::format::ring

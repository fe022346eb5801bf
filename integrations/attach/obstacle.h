#pragma once

#include <cstdint>
#include <string>

namespace profrt::attach {

/// Whether it was started with PROFRT=standby, as far as /proc still shows.
[[nodiscard]] bool was_started_in_standby(std::uint32_t pid);

/// Why a process does not listen, and the way out. It only reads /proc and the program's file.
[[nodiscard]] std::string why_not_listening(std::uint32_t pid);

}  // namespace profrt::attach

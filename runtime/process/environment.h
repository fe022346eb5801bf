#pragma once

#include <optional>
#include <string_view>

#include "runtime/recording/console.h"
#include "runtime/recording/settings.h"

namespace profrt::process {

/// A variable's value, untrimmed; empty if it is unset, and always in a set-uid program. Makes no system call.
[[nodiscard]] std::string_view variable(std::string_view name) noexcept;

/// Whether a value of PROFRT plainly means "off". Makes no system call.
[[nodiscard]] bool means_off(std::string_view value) noexcept;

/// The value of PROFRT, or `cpu` if there is just PROFRT_KEEP. Makes no system call.
[[nodiscard]] std::string_view wanted_modes() noexcept;
[[nodiscard]] std::string_view wanted_modes(char* const environment[]) noexcept;
[[nodiscard]] bool means_standby(std::string_view value) noexcept;

/// The modes that a value of PROFRT lists.
[[nodiscard]] std::optional<recording::Modes> parse_modes(std::string_view value) noexcept;

/// Says that `name` cannot be `value`, what it can be, and what happens instead.
void complain(recording::Console& console, std::string_view name, std::string_view value, std::string_view accepted,
              std::string_view consequence) noexcept;

/// Fills in all but the modes from the variables. A bad value gets one line on `console`, and counts as unset.
/// `folder`, if not empty, replaces PROFRT_OUT.
void read_settings(recording::Settings& settings, std::string_view folder, recording::Console& console) noexcept;

/// Gives the numbers that are still 0 their defaults, which depend on the modes.
void fill_in_defaults(recording::Settings& settings) noexcept;

/// Whether an image that this process execs now, with `environment`, would record elsewhere than in `folder` only
/// because the current folder has changed. Signal-safe.
[[nodiscard]] bool would_lose_folder(char* const environment[], std::string_view folder, bool parent_stays) noexcept;

/// Whether a runtime that starts with this environment would record. Signal-safe.
[[nodiscard]] bool asks_for_profile(char* const environment[]) noexcept;

}  // namespace profrt::process

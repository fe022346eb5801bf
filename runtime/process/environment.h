#pragma once

#include <optional>
#include <string_view>

#include "runtime/log/console.h"
#include "runtime/sampler/settings.h"

namespace profrt::process {

/// A variable's value, untrimmed; empty if it is unset, and always in a set-uid program. Makes no system call.
[[nodiscard]] std::string_view variable(std::string_view name) noexcept;

/// Whether a value of PROFRT plainly means "off". Makes no system call.
[[nodiscard]] bool means_off(std::string_view value) noexcept;

/// The mode that a value of PROFRT names.
[[nodiscard]] std::optional<format::Mode> parse_mode(std::string_view value) noexcept;

/// Says that `name` cannot be `value`, what it can be, and what happens instead.
void complain(log::Console& console, std::string_view name, std::string_view value, std::string_view accepted,
              std::string_view consequence) noexcept;

/// Fills in all but the mode from the variables. A bad value gets one line on `console`, and its default. `folder`, if
/// not empty, replaces PROFRT_OUT.
void read_settings(sampler::Settings& settings, std::string_view folder, log::Console& console) noexcept;

/// Whether an image that this process execs now, with `environment`, would record elsewhere than in `folder` only
/// because the current folder has changed. Signal-safe.
[[nodiscard]] bool would_lose_folder(char* const environment[], std::string_view folder, bool parent_stays) noexcept;

}  // namespace profrt::process

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "integrations/launch/installation.h"

namespace profrt::presets {

/// Each includes the one before it.
enum class Preset : std::uint8_t { minimal, recommended, perf, exact };

/// Whose command line the flags are for. C and C++ share theirs.
enum class Family : std::uint8_t { c, rust, lean };

enum class Step : std::uint8_t { compile, link };

inline const std::map<std::string, Preset> by_name = {{"minimal", Preset::minimal},
                                                      {"recommended", Preset::recommended},
                                                      {"perf", Preset::perf},
                                                      {"exact", Preset::exact}};

/// The preset's flags for one step, without those that find or link the runtime.
[[nodiscard]] std::vector<std::string> code_flags(Family family, Preset preset, Step step,
                                                  const launch::Installation& installation);

/// What links the runtime, and its allocator hooks if `heap`. C compilers and rustc spell it alike.
[[nodiscard]] std::vector<std::string> runtime_flags(const launch::Installation& installation, bool heap);

}  // namespace profrt::presets

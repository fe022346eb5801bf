#pragma once

// Asking the languages' tables about frames.

#include <vector>

#include "report/languages/rules.h"
#include "report/model/profile.h"
#include "symbolize/symbolizer.h"

namespace profrt::languages {

/// C++'s for a language that has no table, whose code links and runs as C's does.
[[nodiscard]] const Language& language_of(symbolize::Language id);

/// Whose code a frame is, judged by where its source and its module are installed, and failing that by its name.
[[nodiscard]] model::FrameCategory category_of(const symbolize::SourceFrame& frame,
                                               const symbolize::ModuleIdentity& module);

[[nodiscard]] bool has_trait(const model::Profile& profile, const model::Function& function, Trait trait);

/// For each of the profile's functions, whether it has the trait.
[[nodiscard]] std::vector<bool> functions_with(const model::Profile& profile, Trait trait);

}  // namespace profrt::languages

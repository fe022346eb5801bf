#pragma once

// What each benchmark harness leaves in a stack.

#include <cstdint>
#include <string>

#include "report/languages/rust/benchmarks.h"
#include "report/model/profile.h"
#include "report/model/source_text.h"

namespace profrt::transform {

using languages::rust_debug_advice;
using languages::Timed;

enum class Harness : std::uint8_t { none, libtest, criterion, google };

struct Role {
  Harness harness = Harness::none;
  bool iterates = false;  ///< The function that holds the measured loop.
  bool batched = false;   ///< It also runs setup.
};

[[nodiscard]] Role role_of(const model::Profile& profile, const model::Function& function);

/// What a user knows the benchmark as, given the function that the harness called.
[[nodiscard]] std::string benchmark_name(Harness harness, const model::Function& entry, model::SourceText& sources);

/// Why a profile in which `harness` ran shows no iteration, and what to do.
[[nodiscard]] std::string why_no_iteration(Harness harness);

/// How to record a benchmark of `harness` so that its iterations are counted.
[[nodiscard]] std::string_view how_to_count(Harness harness);

}  // namespace profrt::transform

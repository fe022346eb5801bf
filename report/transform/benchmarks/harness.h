#pragma once

// What each benchmark harness leaves in a stack.

#include <cstdint>
#include <string>

#include "report/model/profile.h"
#include "report/model/source_text.h"

namespace profrt::transform {

enum class Harness : std::uint8_t { none, libtest, criterion, google };

struct Role {
  Harness harness = Harness::none;
  bool iterates = false;  ///< The function that holds the measured loop.
  bool batched = false;   ///< It also runs setup.
};

[[nodiscard]] Role role_of(const model::Profile& profile, const model::Function& function);

/// What a user knows the benchmark as, given the function that the harness called.
[[nodiscard]] std::string benchmark_name(Harness harness, const model::Function& entry, model::SourceText& sources);

enum class Timed : std::uint8_t { no, yes, unknown };

/// Whether `frame`, in one of criterion's batched loops, lies between the start and the end of a measurement.
[[nodiscard]] Timed is_timed(const model::Frame& frame, model::SourceText& sources);

/// Why a profile in which `harness` ran shows no iteration, and what to do.
[[nodiscard]] std::string why_no_iteration(Harness harness);

/// How to record a benchmark of `harness` so that its iterations are counted.
[[nodiscard]] std::string_view how_to_count(Harness harness);

/// How to build a Rust benchmark so that its iterations can be told apart.
inline constexpr const char* rust_debug_advice =
    "Use `cargo profrt bench`, or set debug = \"limited\" and strip = \"none\" under [profile.bench] (rustc: -g).";

}  // namespace profrt::transform

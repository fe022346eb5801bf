#pragma once

// What libtest and criterion call a benchmark, and which part of it they time.

#include <cstdint>
#include <string>
#include <string_view>

#include "report/model/profile.h"
#include "report/model/source_text.h"

namespace profrt::languages {

/// `entry` is the function that the harness called.
[[nodiscard]] std::string libtest_name(const model::Function& entry);
[[nodiscard]] std::string criterion_name(const model::Function& entry, model::SourceText& sources);

/// libtest leaves out the crate. With line tables alone, the function's name has no path at all.
[[nodiscard]] bool is_libtests_name(std::string_view printed, std::string_view function);

enum class Timed : std::uint8_t { no, yes, unknown };

/// Whether `frame`, in one of criterion's batched loops, lies between the start and the end of a measurement.
[[nodiscard]] Timed is_timed(const model::Frame& frame, model::SourceText& sources);

/// How to build a benchmark so that its iterations can be told apart.
inline constexpr const char* rust_debug_advice =
    "Use `cargo profrt bench`, or set debug = \"limited\" and strip = \"none\" under [profile.bench] (rustc: -g).";

}  // namespace profrt::languages

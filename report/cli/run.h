#pragma once

namespace profrt::cli {

/// All of profrt-report. Returns its exit status: 0 with a report, 1 when there can be none, 2 for wrong usage.
[[nodiscard]] int run(int argc, const char* const* argv);

}  // namespace profrt::cli

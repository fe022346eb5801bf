#pragma once

#include <string>

#include "report/model/profile.h"

namespace profrt::languages {

/// What Google Benchmark calls the benchmark whose function is `entry`.
[[nodiscard]] std::string google_benchmark_name(const model::Function& entry);

}  // namespace profrt::languages

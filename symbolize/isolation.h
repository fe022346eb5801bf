#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace profrt::symbolize {

/// Runs `work` in a child process and returns its result, or nothing if it crashed, threw or ran out of CPU time.
/// Binaries come from anywhere, and LLVM's readers and demanglers trust their input. Where no process can be started,
/// `work` runs in this one.
[[nodiscard]] std::optional<std::string> run_isolated(const std::function<std::string()>& work);

/// Inside `run_isolated`, sets how much more CPU time the work may take from now.
void allow_cpu_time(std::chrono::seconds limit);

}  // namespace profrt::symbolize

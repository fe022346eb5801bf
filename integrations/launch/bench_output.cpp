#include "integrations/launch/bench_output.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include "integrations/launch/output_tee.h"

namespace profrt::launch {

BenchOutput::BenchOutput() : file_(checked(memfd_create("bench", MFD_CLOEXEC), "cannot make a file in memory")) {}

ExitStatus BenchOutput::run(const Command& command, int destination) {
  const OutputTee tee(destination, [this](std::string_view bytes) { add(bytes); });
  return run_with_output(command, tee.descriptor());
}

void BenchOutput::add(std::string_view bytes) {
  constexpr std::size_t longest_line = 1 << 16;
  for (const char byte : bytes) {
    if (line_.size() < longest_line || byte == '\n') line_ += byte;
    if (byte != '\n') continue;
    const auto has = [&](std::string_view part) { return line_.find(part) != std::string::npos; };
    const bool is_time = has("bench") && (has(" ns/iter (+/- ") || has("\"median\":"));
    if ((is_time || has(" ... ")) && write(file_.number(), line_.data(), line_.size()) > 0) has_times_ |= is_time;
    line_.clear();
  }
}

std::string BenchOutput::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.number()); }

}  // namespace profrt::launch

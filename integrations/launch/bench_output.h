#pragma once

#include <string>
#include <string_view>

#include "integrations/launch/descriptor.h"
#include "integrations/launch/process.h"

namespace profrt::launch {

/// The lines in which libtest names a benchmark or gives its time, out of all that is printed. libtest puts
/// them nowhere else, and profrt-report needs them to compare runs.
class BenchOutput {
 public:
  BenchOutput();

  /// Runs `command`, and passes what it prints on to the descriptor `destination`.
  [[nodiscard]] ExitStatus run(const Command& command, int destination);

  [[nodiscard]] bool has_times() const { return has_times_; }

  /// A file with those lines, which a child of this process can open while this object lives.
  [[nodiscard]] std::string path() const;

 private:
  void add(std::string_view bytes);

  Descriptor file_;
  std::string line_;
  bool has_times_ = false;
};

}  // namespace profrt::launch

#pragma once

#include <string>
#include <string_view>

#include "integrations/launch/descriptor.h"

namespace profrt::cargo {

/// The lines in which libtest names a benchmark or gives its time, out of all that `cargo bench` prints. libtest puts
/// them nowhere else, and profrt-report needs them to compare runs.
class BenchOutput {
 public:
  BenchOutput();

  void add(std::string_view bytes);

  [[nodiscard]] bool has_times() const { return has_times_; }

  /// A file with those lines, which a child of this process can open while this object lives.
  [[nodiscard]] std::string path() const;

 private:
  launch::Descriptor file_;
  std::string line_;
  bool has_times_ = false;
};

}  // namespace profrt::cargo

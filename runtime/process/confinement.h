#pragma once

// Getting the runtime ready for a seccomp filter that the host is about to install.

#include <optional>

#include "runtime/sandbox/filters.h"

namespace profrt::process {

/// Does, while it still can, what the filter will forbid: readies the profile, or stops whatever could not go on. Then
/// it puts the filter in force for the runtime's own calls. Make one just before the kernel is given the filter.
class Confinement {
 public:
  Confinement(sandbox::FilterSet filter, bool is_for_all_threads) noexcept;
  /// If the kernel has refused the filter.
  void undo() const noexcept;

 private:
  std::optional<sandbox::Restriction> restriction_;
};

}  // namespace profrt::process

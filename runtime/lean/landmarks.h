#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/os/elf_image.h"
#include "runtime/unwind/environment.h"

namespace profrt::lean {

/// The code of two methods of `lean::ir::interpreter`.
struct Landmarks {
  os::AddressRange eval_body;  ///< Runs one call of an interpreted function.
  os::AddressRange call;       ///< Calls a function, interpreted or compiled.
};

/// Finds them with no symbols: each is the function that refers to a certain error message. Zeroed memory is a search
/// that has not run. Threads may run it at once, since they find the same. Signal-safe.
class LandmarkSearch {
 public:
  [[nodiscard]] bool has_run() const noexcept { return has_run_.load(std::memory_order_acquire); }

  /// Searches as much of `where` as lies in the segment of code around `address`.
  void run(const os::CodeImage& image, std::uintptr_t address, os::AddressRange where) noexcept;

  /// Nothing if they were not found.
  [[nodiscard]] std::optional<Landmarks> result() const noexcept;

 private:
  struct SharedRange {
    std::atomic<std::uintptr_t> low{0};
    std::atomic<std::uintptr_t> high{0};
  };

  std::atomic<bool> has_run_{false};
  std::array<SharedRange, 2> found_;
};

}  // namespace profrt::lean

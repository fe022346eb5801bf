#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/sys/memory.h"
#include "runtime/unwind/trace.h"

namespace profrt::lean {

/// Receives interpreted frames, innermost first. `native_frame` is the index in the trace of the native frame that runs
/// the function, and never decreases. Returns whether it wants more.
struct FrameSink {
  bool (*function)(void* context, std::string_view name, std::size_t native_frame) noexcept;
  void* context;
};

enum class Reading : unsigned char {
  done,            ///< The sink has every frame; none if the thread is not interpreting.
  torn,            ///< The interpreter was in the middle of a change. What the sink has must be discarded.
  unknown_layout,  ///< The thread is interpreting, but this build's frames cannot be read. Likewise.
};

/// Reads the call stack of Lean's interpreter, which runs `lean --run`, `#eval` and tactics. Zeroed memory is one that
/// has found no Lean.
class Interpreter {
 public:
  /// Looks for Lean among the loaded libraries.
  void find() noexcept {}

  [[nodiscard]] bool is_present() const noexcept { return false; }

  /// `trace` is the native stack of the thread with that thread pointer, which is not running its own code meanwhile.
  /// `stack` is known to be readable. Signal-safe.
  [[nodiscard]] Reading read(std::uintptr_t, const unwind::Trace&, sys::AddressRange, FrameSink) noexcept {
    return Reading::done;
  }
};

}  // namespace profrt::lean

#pragma once

#include <atomic>
#include <optional>

#include "runtime/arch/registers.h"
#include "runtime/os/elf_image.h"
#include "runtime/unwind/checked_memory.h"

namespace profrt::unwind {

/// libunwind, for the entries of unwind tables that our decoder rejects.
///
/// It is loaded privately and never linked: it exports `_Unwind_*` and `backtrace`, which would take over the host's
/// exceptions. Its remote interface, with our accessors, takes no loader lock and reads no memory unchecked.
class Libunwind {
 public:
  /// Does nothing where the library is absent, in a static program, or if the runtime was built without the header.
  /// Other threads may be running, but not another call of this.
  void load() noexcept;

  /// The caller's registers. `inside` is an address inside the callee's current instruction. Nothing if the library is
  /// not loaded, or is in use: its allocator has a lock, which this way is never contended. Signal-safe.
  [[nodiscard]] std::optional<arch::Registers> step(const os::CodeImage& image, std::uintptr_t inside,
                                                    const arch::Registers& callee, CheckedMemory& memory) noexcept;

  struct Library;

 private:
  std::atomic<const Library*> library_{nullptr};
  std::atomic<bool> in_use_{false};
};

}  // namespace profrt::unwind

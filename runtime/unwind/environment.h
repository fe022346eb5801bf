#pragma once

#include <cstdint>

#include "runtime/os/elf_image.h"
#include "runtime/unwind/rule_cache.h"

namespace profrt::unwind {

class Libunwind;

/// Finds the module at an address, or returns null. It must be signal-safe. `may_be_junk` says that the address need
/// not belong to a live frame, so its module may be in the middle of being unloaded.
struct CodeFinder {
  const os::CodeImage* (*function)(void* context, std::uintptr_t address, bool may_be_junk) noexcept = nullptr;
  void* context = nullptr;

  const os::CodeImage* operator()(std::uintptr_t address, bool may_be_junk) const noexcept {
    return function(context, address, may_be_junk);
  }
};

/// All that the unwinder knows of the process.
struct Environment {
  RuleCache* cache = nullptr;
  CodeFinder find_code;
  Libunwind* libunwind = nullptr;  ///< For tables that our decoder rejects. May be null.
  std::uintptr_t initial_sp = 0;   ///< The stack pointer that the kernel gave the main thread, or 0.
  /// The thread is asleep: its frame pointer is not known, and if it wakes, any stack but the trusted one may be
  /// unmapped mid-walk.
  bool is_other_thread = false;
  /// Whoever reads the trace understands CodeAddress::recursion_run.
  bool allows_runs = false;
};

}  // namespace profrt::unwind

#include "runtime/os/memory.h"

#include <sys/auxv.h>

#include <atomic>

namespace profrt::os {

std::uintptr_t page_size() noexcept {
  static constinit std::atomic<std::uintptr_t> known{0};
  std::uintptr_t size = known.load(std::memory_order_relaxed);
  if (size == 0) known.store(size = getauxval(AT_PAGESZ), std::memory_order_relaxed);
  return size;
}

}  // namespace profrt::os

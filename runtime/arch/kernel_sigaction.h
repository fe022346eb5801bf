#pragma once

#include <csignal>
#include <cstdint>
#include <cstring>

namespace profrt::arch {

/// The argument of rt_sigaction, on a CPU that has SA_RESTORER.
struct KernelSigaction {
  sighandler_t handler;
  unsigned long flags;
  void (*restorer)();
  std::uint64_t mask;

  [[nodiscard]] struct sigaction to_libc() const noexcept {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = static_cast<int>(flags);
    action.sa_restorer = restorer;
    std::memcpy(&action.sa_mask, &mask, sizeof mask);
    return action;
  }

  [[nodiscard]] static KernelSigaction from_libc(const struct sigaction& action) noexcept {
    KernelSigaction result{action.sa_handler, static_cast<unsigned>(action.sa_flags), action.sa_restorer, 0};
    std::memcpy(&result.mask, &action.sa_mask, sizeof result.mask);
    return result;
  }
};

}  // namespace profrt::arch

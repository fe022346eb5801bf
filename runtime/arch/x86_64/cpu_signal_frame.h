#pragma once

// See arch/signal_frame.h.

#include <ucontext.h>

#include <csignal>
#include <cstdint>
#include <cstring>

namespace profrt::arch {

inline constexpr std::size_t smallest_signal_stack = 2048;
inline constexpr int flags_for_context = 0;

/// What the kernel pushes to deliver a signal. From the lowest address: the return address of the handler, the
/// ucontext, the siginfo, and the vector registers, aligned to 64 bytes.
struct SignalFrame {
  siginfo_t* info;
  ucontext_t* context;

  [[nodiscard]] std::uintptr_t interrupted_sp() const noexcept { return context->uc_mcontext.gregs[REG_RSP]; }
  [[nodiscard]] const void* handler_cfa() const noexcept { return context; }
  [[nodiscard]] std::uintptr_t low() const noexcept { return reinterpret_cast<std::uintptr_t>(context) - 8; }

  [[nodiscard]] std::uintptr_t high() const noexcept {
    // The unused end of the 512-byte FXSAVE area says how much more there is.
    constexpr std::size_t description_offset = 464;
    constexpr std::uint32_t extended_state_magic = 0x46505853;
    const auto* state = reinterpret_cast<const char*>(context->uc_mcontext.fpregs);
    if (state == nullptr) return reinterpret_cast<std::uintptr_t>(info + 1);
    std::uint32_t description[2];
    std::memcpy(description, state + description_offset, sizeof description);
    return reinterpret_cast<std::uintptr_t>(state) + (description[0] == extended_state_magic ? description[1] : 512);
  }

  [[nodiscard]] std::uintptr_t distance_to(std::uintptr_t top) const noexcept {
    return (top - high()) & ~std::uintptr_t{63};
  }

  [[nodiscard]] SignalFrame copy(std::uintptr_t distance) const noexcept {
    const auto moved = [&]<typename T>(T* pointer) {
      return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(pointer) + distance);
    };
    std::memcpy(reinterpret_cast<void*>(low() + distance), reinterpret_cast<const void*>(low()), high() - low());
    const SignalFrame result{moved(info), moved(context)};
    auto& vector_registers = result.context->uc_mcontext.fpregs;
    if (vector_registers != nullptr) vector_registers = moved(vector_registers);
    return result;
  }
};

}  // namespace profrt::arch

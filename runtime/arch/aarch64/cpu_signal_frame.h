#pragma once

// See arch/signal_frame.h.

#include <ucontext.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace profrt::arch {

inline constexpr std::size_t smallest_signal_stack = 5120;
inline constexpr int flags_for_context = SA_SIGINFO;

/// What the kernel pushes to deliver a signal. From the lowest address: the siginfo, the ucontext, and a frame record.
/// The ucontext ends in a list of blocks of registers. Those of SVE and SME may run on past its end, and one block then
/// says how far.
struct SignalFrame {
  siginfo_t* info;
  ucontext_t* context;

  [[nodiscard]] std::uintptr_t interrupted_sp() const noexcept { return context->uc_mcontext.sp; }
  [[nodiscard]] const void* handler_cfa() const noexcept { return reinterpret_cast<const void*>(low()); }
  [[nodiscard]] std::uintptr_t low() const noexcept {
    return reinterpret_cast<std::uintptr_t>(context) - sizeof(siginfo_t);
  }

  [[nodiscard]] std::uintptr_t high() const noexcept {
    constexpr std::uintptr_t record_size = 16;
    const Block* const extra = find_extra();
    const auto end = reinterpret_cast<std::uintptr_t>(context + 1);
    return (extra != nullptr ? std::max<std::uintptr_t>(end, extra->start + extra->length) : end) + record_size;
  }

  [[nodiscard]] std::uintptr_t distance_to(std::uintptr_t top) const noexcept {
    return (top - high()) & ~std::uintptr_t{15};
  }

  [[nodiscard]] SignalFrame copy(std::uintptr_t distance) const noexcept {
    std::memcpy(reinterpret_cast<void*>(low() + distance), reinterpret_cast<const void*>(low()), high() - low());
    auto* const moved = reinterpret_cast<siginfo_t*>(low() + distance);
    const SignalFrame result{moved, reinterpret_cast<ucontext_t*>(moved + 1)};
    if (Block* const extra = result.find_extra()) extra->start += distance;
    return result;
  }

  /// Only the one that `find_extra` returns has the last two members.
  struct Block {
    std::uint32_t kind;
    std::uint32_t size;
    std::uint64_t start;
    std::uint32_t length;
  };

  [[nodiscard]] Block* find_extra() const noexcept {
    constexpr std::uint32_t extra_kind = 0x45585401;
    const auto end = reinterpret_cast<std::uintptr_t>(context + 1);
    for (auto next = reinterpret_cast<std::uintptr_t>(context->uc_mcontext.__reserved); next + sizeof(Block) <= end;) {
      auto* const block = reinterpret_cast<Block*>(next);
      if (block->kind == extra_kind) return block;
      if (block->size == 0) break;
      next += block->size;
    }
    return nullptr;
  }
};

}  // namespace profrt::arch

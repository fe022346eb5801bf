#include "runtime/signals/alternate_stack.h"

namespace profrt::signals {
namespace {

/// SS_AUTODISARM. A host that asks for it switches contexts inside handlers, which only the kernel can follow.
constexpr int disarms_itself = static_cast<int>(1U << 31);

os::AddressRange range_of(const stack_t& stack) noexcept {
  const auto low = reinterpret_cast<std::uintptr_t>(stack.ss_sp);
  return (stack.ss_flags & SS_DISABLE) != 0 ? os::AddressRange{} : os::AddressRange{low, low + stack.ss_size};
}

stack_t stack_of(os::AddressRange range) noexcept {
  return {reinterpret_cast<void*>(range.low), range.empty() ? SS_DISABLE : 0, range.high - range.low};
}

long set_kernel_stack(const stack_t& stack) noexcept { return os::syscall(SYS_sigaltstack, &stack, nullptr); }

stack_t kernel_stack() noexcept {
  stack_t stack = stack_of({});
  os::syscall(SYS_sigaltstack, nullptr, &stack);
  return stack;
}

}  // namespace

void AlternateStack::install(os::AddressRange own, stack_t* restored) noexcept {
  own_ = own;
  // The host's calls are forbidden too, so they never need our notes.
  if (!os::may_call(SYS_sigaltstack, &own, &own)) return;
  was_installed_ = true;
  const stack_t before = restored != nullptr ? *restored : kernel_stack();
  hosts_ = range_of(before);
  if ((before.ss_flags & disarms_itself) != 0 || set_kernel_stack(stack_of(own)) != 0) return;
  if (restored != nullptr) *restored = stack_of(own);
}

bool AlternateStack::uninstall() noexcept {
  const bool is_elsewhere = os::may_call(SYS_sigaltstack, nullptr, this) && range_of(kernel_stack()).low != own_.low;
  const bool is_free = !was_installed_ || is_elsewhere || set_kernel_stack(stack_of(hosts_)) == 0;
  own_ = {};
  return is_free;
}

long AlternateStack::change(const stack_t* wanted, stack_t* before) noexcept {
  const stack_t in_kernel = kernel_stack();
  const bool is_virtual = range_of(in_kernel).low == own_.low;
  stack_t current = is_virtual ? stack_of(hosts_) : in_kernel;
  if (is_virtual && is_on_hosts()) current.ss_flags = SS_ONSTACK;

  if (wanted != nullptr) {
    if ((current.ss_flags & SS_ONSTACK) != 0) return -EPERM;
    if (!os::is_readable(reinterpret_cast<std::uintptr_t>(wanted), sizeof *wanted)) {
      // A seccomp filter may have kept us from finding out.
      if (const long result = os::syscall(SYS_sigaltstack, wanted, nullptr); result != 0) return result;
      set_kernel_stack(in_kernel);
    }
    const int mode = wanted->ss_flags & ~disarms_itself;
    if (mode != 0 && mode != SS_ONSTACK && mode != SS_DISABLE) return -EINVAL;
    if (mode != SS_DISABLE && wanted->ss_size < arch::smallest_signal_stack) return -ENOMEM;

    const bool needs_kernel = mode != SS_DISABLE && (wanted->ss_flags & disarms_itself) != 0;
    if (needs_kernel || !is_virtual) {
      if (const long result = set_kernel_stack(needs_kernel ? *wanted : stack_of(own_)); result != 0) return result;
    }
    hosts_ = range_of(*wanted);
  }
  if (before != nullptr) *before = current;
  return 0;
}

arch::SignalFrame AlternateStack::place(arch::SignalFrame frame, bool wants_alternate_stack) const noexcept {
  const std::uintptr_t sp = frame.interrupted_sp();
  if (own_.contains(sp)) return frame;

  const bool was_on_hosts = hosts_.contains(sp);
  const bool enters_hosts = wants_alternate_stack && !hosts_.empty() && !was_on_hosts;
  const std::uintptr_t distance = frame.distance_to(enters_hosts ? hosts_.high : sp - arch::red_zone_size);
  // Where the frame does not fit, the kernel would end the program. Running the handler here does less harm.
  if ((enters_hosts || was_on_hosts) && frame.low() + distance < hosts_.low) return frame;
  return own_.contains(frame.low()) ? frame.copy(distance) : frame;
}

}  // namespace profrt::signals

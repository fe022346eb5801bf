// The kernel does not say what the CPU clocks read at the exec. But a thread cannot have used more CPU time since then
// than has elapsed, and loading a program seldom waits, so that bound is close.

#include "runtime/libc/launcher_time.h"

#include <sys/auxv.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "runtime/arch/cpu.h"
#include "runtime/libc/glibc/loader_list.h"
#include "runtime/libc/loader.h"
#include "runtime/os/proc.h"
#include "runtime/os/time.h"

namespace profrt::libc {
namespace {

/// The first thing that glibc's loader does is to save the cycle counter, for LD_DEBUG=statistics. That variable has no
/// symbol, but it is the word of the loader's data that is closest below the counter's value now. Any other word would
/// have to fall within the milliseconds between the two. Where there is no such variable, the answer is far too long.
std::optional<std::uint64_t> cycles_since_loader_began() noexcept {
  const std::uintptr_t base = auxiliary_value(AT_BASE);
  // With no base, the loader was run as the program, and this names it.
  const auto* debug = static_cast<const r_debug*>(base != 0 ? nullptr : find_permanent_symbol("_r_debug"));
  const std::uintptr_t address = debug != nullptr ? debug->r_ldbase : base;
  const std::optional<os::ElfImage> loader = address != 0 ? os::ElfImage::at(address) : std::nullopt;
  if (!loader) return std::nullopt;

  const std::uint64_t now = arch::cycle_counter();
  std::uint64_t began = 0;
  for (const Elf64_Phdr& segment : loader->segments) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    const os::AddressRange data = loader->range_of(segment);
    for (std::uintptr_t place = (data.low + 7) / 8 * 8; place + 8 <= data.high; place += 8) {
      if (const auto word = os::peek<std::uint64_t>(place); word <= now) began = std::max(began, word);
    }
  }
  return now - began;
}

/// Measures the counter's rate, in some microseconds. An interruption can only make the answer longer.
std::optional<double> ns_for_cycles(std::uint64_t cycles) noexcept {
  constexpr std::uint64_t enough_cycles = std::max<std::uint64_t>(arch::cycles_in_a_moment, 2000);
  const std::uint64_t start_ns = os::monotonic_ns();
  const std::uint64_t start = arch::cycle_counter();
  std::uint64_t counted = 0;
  while (counted < enough_cycles) counted = arch::cycle_counter() - start;
  const std::uint64_t elapsed_ns = os::monotonic_ns() - start_ns;
  if (elapsed_ns == 0) return std::nullopt;
  return static_cast<double>(cycles) * static_cast<double>(elapsed_ns) / static_cast<double>(counted);
}

/// Other threads end at an exec, so their time is the launcher's unless this program has made some of its own.
bool may_have_made_threads() noexcept {
  const auto* is_single = static_cast<const char*>(find_permanent_symbol("__libc_single_threaded"));
  // Before glibc 2.32. A runtime that came with the program starts at its first pthread_create, if not before.
  if (is_single == nullptr) return !is_permanent(own_image());
  return *is_single == 0;
}

}  // namespace

std::uint64_t launcher_cpu_ns() noexcept {
  // A static program has no loader, and the runtime's constructor is its first.
  if (first_object() == nullptr) return os::process_cpu_ns();

  const std::uint64_t used_ns = may_have_made_threads()
                                    ? os::read_clock(os::thread_clock(os::CpuClock::exact, os::process_id()))
                                    : os::process_cpu_ns();
  const std::optional<std::uint64_t> cycles = cycles_since_loader_began();
  const std::optional<double> loading_ns = cycles ? ns_for_cycles(*cycles) : std::nullopt;
  if (!loading_ns || *loading_ns >= static_cast<double>(used_ns)) return 0;
  return used_ns - static_cast<std::uint64_t>(*loading_ns);
}

}  // namespace profrt::libc

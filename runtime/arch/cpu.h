#pragma once

// What the runtime needs of a CPU, other than its registers. All of it is signal-safe. Each CPU's cpu_primitives.h
// defines these functions, and these constants:
//
//   red_zone_size         A function may use this much below its stack pointer; signal frames leave it alone.
//   vdso_clock_gettime    The name of that function in the vDSO.
//   import_relocations    The types of relocation that can put an imported function's address in the GOT, or in data.
//   address_load_size     How many bytes `loaded_address` reads.
//   has_large_pages       A kernel may have pages of more than 4 KiB.
//   cycles_in_a_moment    A few microseconds of `cycle_counter`.
//   default_floating_point_state   Rounds to nearest, and traps nothing.
//
// It also defines the macro PROFRT_OWN_CFA(), the stack pointer of the caller of the function that uses it, and the
// class UncheckedTags. While one lives, the thread can read all that is mapped, whatever tags the memory has.

#include <array>
#include <cstddef>
#include <cstdint>

namespace profrt::arch {

/// Always below its caller's, even after a tail call.
[[nodiscard]] inline std::uintptr_t stack_pointer() noexcept;
/// What the calling thread's static TLS is addressed from.
[[nodiscard]] inline std::uintptr_t thread_pointer() noexcept;

/// A system call: the kernel's result, a negative error number on failure.
inline long enter_kernel(long number, const std::array<long, 6>& arguments) noexcept;

/// Sets the rounding mode, and the flags and traps of floating-point exceptions. Returns them as they were.
inline std::uint64_t swap_floating_point_state(std::uint64_t state) noexcept;

/// For the body of a loop that waits for another thread.
inline void spin_pause() noexcept;
/// A counter that runs at a steady rate, whatever the process does.
[[nodiscard]] inline std::uint64_t cycle_counter() noexcept;
/// memset, with no call.
inline void fill_bytes(void* destination, int value, std::size_t size) noexcept;
/// `value != other ? value : otherwise`, with no branch.
[[nodiscard]] inline std::uintptr_t select_if_different(std::uintptr_t value, std::uintptr_t other,
                                                        std::uintptr_t otherwise) noexcept;

/// A saved return address as a plain address: some CPUs sign it in its upper bits.
[[nodiscard]] inline std::uintptr_t strip_return_address(std::uintptr_t saved) noexcept;
/// A pointer to data as a plain address: some CPUs ignore its top byte, and programs keep tags there.
[[nodiscard]] inline std::uintptr_t strip_tag(std::uintptr_t pointer) noexcept;
/// What mprotect needs beside PROT_EXEC to keep a file's code as the loader guarded it. `properties()` gives the
/// content of its NT_GNU_PROPERTY_TYPE_0 note.
template <typename Properties>
[[nodiscard]] int code_guard(Properties properties) noexcept;
/// Calls the resolver of an IFUNC symbol as the loader would.
[[nodiscard]] inline void* resolve_ifunc(std::uintptr_t resolver) noexcept;
/// The address that position-independent code at `place` would put in a register; 0 if the code is anything else.
[[nodiscard]] inline std::uintptr_t loaded_address(std::uintptr_t place) noexcept;

}  // namespace profrt::arch

#include "cpu_primitives.h"

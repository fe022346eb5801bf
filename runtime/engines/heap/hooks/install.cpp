// -lprofrt-heap. It defines no function of an allocator's, so a program links and runs as it would without it. The
// hooks go in when a heap profile starts, and in each allocator that is loaded while one is being recorded.

#include <cstring>

#include "runtime/engines/heap/hooks/detours.h"
#include "runtime/engines/heap/hooks/imports.h"
#include "runtime/libc/loader.h"
#include "runtime/libc/process.h"
#include "runtime/os/dynamic_section.h"
#include "runtime/os/try_lock.h"

asm(R"(
    .pushsection .note.profrt, "a", @note
    .balign 4
    .long 7, 4, 3
    .asciz "profrt"
    .balign 4
    .long profrt_hooks_link - .
    .popsection
)");

/// The runtime's, if there is one.
extern "C" [[gnu::weak, gnu::visibility("default")]] void profrt_before_library_starts() noexcept;
/// See link/calls_start.c.
extern "C" [[gnu::weak, gnu::visibility("default")]] const char profrt_program_calls_start;

namespace profrt::heap {
namespace {

/// Guards all that changes here.
constinit std::atomic<bool> is_installing{false};
constinit Allocator in_program;
constinit Allocator in_library;

/// Whether all who call it go through the loader. A library that merely holds an allocator calls that directly.
bool is_only_an_allocator(const libc::LoadedObject& library) noexcept {
  const std::string_view path = library.name;
  return path.find("alloc", path.rfind('/') + 1) != std::string_view::npos ||
         os::DynamicSection(library.image).find_symbol("malloc") != nullptr;
}

void hook_direct_calls(Allocator& allocator, const Moment& moment, Coverage& coverage) noexcept {
  if (!allocator.exists() || !allocator.allocates_and_frees()) return;
  if (!has_detours(allocator)) {
    if (!moment.is_alone) {
      coverage.is_too_late = true;
      return;
    }
    const Detoured outcome = add_detours(allocator, moment.name_code);
    coverage.is_refused |= outcome != Detoured::all;
    if (outcome == Detoured::none) return;
  }
  if (allocator.has(Family::frees_inline)) {
    coverage.infers_frees = true;
    expect_unseen_frees();
  }
}

void hook_shared_allocator(Allocator& allocator, const Moment& moment, Coverage& coverage) noexcept {
  if (!allocator.exists() || has_detours(allocator)) return;
  // By now the program may hold pointers to the functions, which only detours catch.
  if (moment.is_late && moment.is_alone && add_detours(allocator, moment.name_code) != Detoured::none) return;
  if (moment.is_late) {
    coverage.misses_saved_pointers = true;
    expect_unseen_frees();
  }
  coverage.is_refused |= !redirect_imports(allocator);
}

Coverage hook_libraries(const Moment& moment) noexcept {
  Coverage coverage;
  const std::uintptr_t program = libc::main_image().extent().low;
  libc::for_each_object([&](const libc::LoadedObject& object) {
    if (object.image.extent().low == program) return;
    // Most modules are ruled out by these, which is quicker than by all names.
    const os::DynamicSection exports(object.image);
    const auto is_exported = [&](const char* name) { return exports.find_symbol(name) != nullptr; };
    if (std::ranges::none_of(std::array{"malloc", "mi_free", "mallocx", "je_mallocx", "_rjem_mallocx"}, is_exported) &&
        object.image.bias != libc::own_image().bias)
      return;
    in_library.find_in(object.image, false);
    if (is_only_an_allocator(object)) {
      hook_shared_allocator(in_library, moment, coverage);
    } else {
      hook_direct_calls(in_library, moment, coverage);
    }
  });
  return coverage;
}

Coverage install(const Moment& moment) noexcept {
  const os::TryLock lock(is_installing, 1'000'000'000);
  if (!lock) return {.is_refused = true};
  os::call_check = moment.may_call;
  libc::pin_own_library();
  Coverage coverage = hook_libraries(moment);
  if (in_program.image().segments.empty()) in_program.find_in(libc::main_image(), true);
  hook_direct_calls(in_program, moment, coverage);
  return coverage;
}

/// A program that starts its own profile may have threads by then, and copies of the allocator's addresses that it
/// calls or compares. So the addresses change before any of its code runs.
void prepare_for_late_start() noexcept {
  static constinit std::atomic<bool> is_done{false};
  if (&profrt_program_calls_start == nullptr || is_done.exchange(true) || !libc::is_in_main_program()) return;
  if (const os::TryLock lock{is_installing}) hook_libraries({});
}

#if !PROFRT_CALLS_GMON_START
/// The earliest that is to be had: before the program's own constructors, though after those of its libraries.
[[gnu::constructor(101)]] void on_load() noexcept { prepare_for_late_start(); }
#endif

}  // namespace

[[gnu::used]] constinit HooksLink profrt_hooks_link = {.install = install,
                                                       .own_thread = own_hook_thread,
                                                       .has_counted = has_counted,
                                                       .allocated = nullptr,
                                                       .freed = nullptr,
                                                       .kept = nullptr,
                                                       .measured = nullptr,
                                                       .filter = nullptr};

}  // namespace profrt::heap

#pragma GCC visibility push(default)

/// The start-up code of nearly every library calls this, if anyone defines it, before the library's constructors. It is
/// meant for gprof, whose own definition wins.
extern "C" [[gnu::weak]] void __gmon_start__() noexcept {
  using namespace profrt;
  heap::prepare_for_late_start();
  if (libc::own_image().extent().contains(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)))) return;
  if (heap::profrt_hooks_link.filter.load() == nullptr) {
    if (profrt_before_library_starts != nullptr) profrt_before_library_starts();
  } else if (const os::TryLock lock{heap::is_installing}) {
    heap::hook_libraries({});
  }
}

/// Only link/heap_anchor.S refers to it, to have the linker take this object.
extern "C" const char profrt_heap_hooks = 0;

#pragma GCC visibility pop

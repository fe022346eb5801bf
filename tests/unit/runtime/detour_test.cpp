#include "runtime/arch/detour.h"

#include <doctest/doctest.h>
#include <sys/mman.h>

#include <array>

using Entry = long(long);
extern "C" {
Entry entry_plain, entry_reads_data, entry_branches, entry_calls, entry_is_only_a_jump, entry_loops_to_entry,
    entry_loops_into_entry, entry_has_no_padding, entry_calls_by_pointer;
extern char entries_begin[], entries_end[], entry_room[];
}

namespace profrt::arch {
namespace {

Entry* original = nullptr;
int hooked_calls = 0;

long hook(long number) {
  ++hooked_calls;
  return original(number);
}

template <typename T>
std::uintptr_t address_of(T* thing) {
  return reinterpret_cast<std::uintptr_t>(thing);
}

const os::AddressRange text{address_of(entries_begin), address_of(entries_end)};

Detour detour_of(Entry* entry, KeptRegisters kept) {
  static std::uintptr_t next_room = address_of(entry_room);
  const std::uintptr_t first_page = os::round_down(text.low, 4096);
  REQUIRE(mprotect(reinterpret_cast<void*>(first_page), address_of(entry_room) + 4096 - first_page,
                   PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
  return {address_of(entry), (next_room += Detour::size) - Detour::size, kept};
}

TEST_CASE("a function gives the same results through its detour") {
  // Each is patched after those that lead to it, which would otherwise enter the hook a second time.
  for (Entry* const entry :
       {entry_plain, entry_calls, entry_is_only_a_jump, entry_reads_data, entry_branches, entry_loops_to_entry}) {
    const std::array before{entry(0), entry(9)};
    const Detour detour =
        detour_of(entry, entry == entry_plain ? KeptRegisters::all_but_result : KeptRegisters::as_for_any_call);
    REQUIRE(detour.copy_entry(text));
    original = reinterpret_cast<Entry*>(detour.original());
    detour.lead_to(address_of(hook));
    detour.open();
    hooked_calls = 0;
    CHECK(std::array{entry(0), entry(9)} == before);
    CHECK(hooked_calls == (entry == entry_loops_to_entry ? 7 : 2));
  }
}

TEST_CASE("an entry that cannot run elsewhere is refused") {
  for (Entry* const entry : {entry_loops_into_entry, entry_has_no_padding, entry_calls_by_pointer})
    CHECK_FALSE(detour_of(entry, KeptRegisters::as_for_any_call).copy_entry(text));
}

}  // namespace
}  // namespace profrt::arch

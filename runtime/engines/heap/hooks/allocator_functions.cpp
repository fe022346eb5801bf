#include "runtime/engines/heap/hooks/allocator_functions.h"

#include <algorithm>
#include <array>
#include <numeric>

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier): the macros take names.
#define FUNCTION(symbol, family, signature) \
  extern "C" [[gnu::weak, gnu::visibility("default")]] void linked_##symbol() asm(#symbol);
#include "runtime/engines/heap/hooks/allocator_functions.inc"
#undef FUNCTION

namespace profrt::heap {
namespace {

constexpr std::uint8_t unused = Signature::unused;

constexpr Signature of_kind(Kind kind, std::uint8_t block, std::uint8_t size) { return {kind, block, size}; }
constexpr Signature allocates(std::uint8_t size) { return {Kind::allocate, unused, size}; }
constexpr Signature reallocates(std::uint8_t block, std::uint8_t size) { return {Kind::reallocate, block, size}; }
constexpr Signature frees() { return {Kind::free, 0}; }

constexpr auto functions = std::to_array<AllocatorFunction>({
#define FUNCTION(symbol, family, signature) {#symbol, Family::family, signature},
#include "runtime/engines/heap/hooks/allocator_functions.inc"
#undef FUNCTION
    // These are newer than glibc 2.17, so a reference would tie the program to the libc that it was linked with.
    {"reallocarray", Family::layer, reallocates(0, 2).times(1)},
    {"free_sized", Family::layer, frees()},
    {"free_aligned_sized", Family::layer, frees()},
});
static_assert(functions.size() <= most_allocator_functions);

constexpr std::string_view symbol_at(std::uint8_t index) { return functions[index].symbol; }

constexpr auto by_symbol = [] {
  std::array<std::uint8_t, functions.size()> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, symbol_at);
  return order;
}();

}  // namespace

std::span<const AllocatorFunction> allocator_functions() noexcept { return functions; }

const AllocatorFunction* find_allocator_function(std::string_view symbol) noexcept {
  const auto* const found = std::ranges::lower_bound(by_symbol, symbol, {}, symbol_at);
  return found != by_symbol.end() && symbol_at(*found) == symbol ? &functions[*found] : nullptr;
}

void list_linked_addresses(std::span<std::uintptr_t, most_allocator_functions> addresses) noexcept {
  // A table of them would make a linker give some programs a PLT entry for each.
  volatile std::uintptr_t* next = addresses.data();
#define FUNCTION(symbol, family, signature) *next++ = reinterpret_cast<std::uintptr_t>(linked_##symbol);
#include "runtime/engines/heap/hooks/allocator_functions.inc"
#undef FUNCTION
}
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier)

}  // namespace profrt::heap

#pragma once

// musl's list of loaded objects, as it shows them to debuggers. All of it is signal-safe.
//
// Protocol: dlopen appends to the list, and dlclose does nothing. But a dlopen that fails unmaps and frees what it has
// appended. So an object is *settled*, and there for good, once it has been seen on the list with no dlopen under way.

#include <link.h>

#include <string_view>

namespace profrt::libc {

/// The program. Its libraries follow in search order. Null in a static program, like the next three.
[[nodiscard]] const link_map* first_object() noexcept;
/// libc, which is also the loader.
[[nodiscard]] const link_map* libc_object() noexcept;
/// The list up to here came with the program.
[[nodiscard]] const link_map* last_permanent_object() noexcept;
[[nodiscard]] const link_map* last_settled_object() noexcept;

/// The first object up to and including `last` of which `is_wanted(object)` holds, or null.
template <typename Predicate>
const link_map* find_object(const link_map* last, Predicate is_wanted) noexcept {
  for (const link_map* object = first_object(); object != nullptr; object = object->l_next) {
    if (is_wanted(*object)) return object;
    if (object == last) break;
  }
  return nullptr;
}

[[nodiscard]] void* find_symbol_in(const link_map& object, std::string_view name) noexcept;

}  // namespace profrt::libc

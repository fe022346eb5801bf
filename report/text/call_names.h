#pragma once

#include <string>
#include <string_view>

namespace profrt::text {

/// A library function's name as its caller would write it: its last two parts, with no arguments of templates. So
/// `<alloc::vec::Vec<T,A> as core::clone::Clone>::clone` is `Vec::clone`. A name with no `::` stays as it is.
[[nodiscard]] std::string call_name(std::string_view name);

}  // namespace profrt::text

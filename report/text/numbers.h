#pragma once

// Numbers for people, the same in every locale.

#include <cstdint>
#include <string>
#include <string_view>

namespace profrt::text {

/// "1,234,567".
[[nodiscard]] std::string grouped(std::uint64_t number);

/// "1 sample", "2,000 samples".
[[nodiscard]] std::string counted(std::uint64_t number, std::string_view noun);

/// Three significant digits: "812 us", "1.24 s".
[[nodiscard]] std::string duration(std::uint64_t nanoseconds);

/// "512 B", "3.10 MiB".
[[nodiscard]] std::string bytes(std::uint64_t count);

/// "12.3%". Only the whole is "100.0%".
[[nodiscard]] std::string percent(std::uint64_t part, std::uint64_t whole);

}  // namespace profrt::text

#include "report/text/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace profrt::text {
namespace {

std::string scaled(std::uint64_t number, double step, std::span<const char* const> units) {
  auto value = static_cast<double>(number);
  std::size_t unit = 0;
  for (; value >= step - 0.5 && unit + 1 < units.size(); ++unit) value /= step;
  const int decimals = unit == 0 ? 0 : static_cast<int>(value < 99.95) + static_cast<int>(value < 9.995);
  return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

}  // namespace

std::string grouped(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string duration(std::uint64_t nanoseconds) {
  return nanoseconds == 0 ? "0 ms" : scaled(nanoseconds, 1000, std::array{"ns", "us", "ms", "s"});
}

std::string bytes(std::uint64_t count) { return scaled(count, 1024, std::array{"B", "KiB", "MiB", "GiB", "TiB"}); }

std::string percent(std::uint64_t part, std::uint64_t whole) {
  const double share = whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
  return fmt::format("{:.1f}%", part < whole ? std::min(share, 99.9) : share);
}

}  // namespace profrt::text

#include "report/text/times.h"

#include <fmt/chrono.h>
#include <re2/re2.h>

#include <chrono>
#include <cmath>
#include <ctime>
#include <map>

namespace profrt::text {
namespace {

constexpr std::int64_t second = 1'000'000'000;

re2::StringPiece piece(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace

std::optional<std::uint64_t> parse_duration(std::string_view text) {
  static const std::map<std::string, double> units{{"ns", 1},     {"us", 1e3},   {"µs", 1e3},
                                                   {"ms", 1e6},   {"s", 1e9},    {"m", 60e9},
                                                   {"min", 60e9}, {"h", 3600e9}, {"d", 86'400e9}};
  static const RE2 part(R"( *((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) *([a-zµ]*) *)");
  constexpr double longest_ns = 1e18;
  double total = 0;
  re2::StringPiece rest = piece(text);
  do {
    const bool is_first = rest.size() == text.size();
    double number = 0;
    std::string name;
    if (!RE2::Consume(&rest, part, &number, &name)) return std::nullopt;
    const auto unit = units.find(name.empty() && is_first && rest.empty() ? "s" : name);
    if (unit == units.end()) return std::nullopt;
    total += number * unit->second;
  } while (!rest.empty());
  return total <= longest_ns ? std::optional<std::uint64_t>(std::llround(total)) : std::nullopt;
}

std::optional<std::uint64_t> parse_time_of_day(std::string_view text) {
  static const RE2 form(R"(([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)");
  std::int64_t hours = 0;
  std::int64_t minutes = 0;
  std::string seconds;
  if (!RE2::FullMatch(piece(text), form, &hours, &minutes, &seconds)) return std::nullopt;
  return (hours * 60 + minutes) * 60 * second + parse_duration(seconds).value_or(0);
}

std::optional<std::uint64_t> parse_date(std::string_view text) {
  static const RE2 form(R"((\d{4})-(\d\d)-(\d\d)(?:[Tt ]([\d:.]+) ?([Zz]|UTC|([-+])([01]\d):?([0-5]\d)?)?)?)");
  std::tm day{};
  std::string time;
  std::string zone;
  std::string sign;
  std::string zone_hours;
  std::string zone_minutes;
  if (!RE2::FullMatch(piece(text), form, &day.tm_year, &day.tm_mon, &day.tm_mday, &time, &zone, &sign, &zone_hours,
                      &zone_minutes))
    return std::nullopt;
  const std::optional<std::uint64_t> time_ns = time.empty() ? 0 : parse_time_of_day(time);
  const bool exists = (std::chrono::year(day.tm_year) / day.tm_mon / day.tm_mday).ok();
  if (!time_ns || !exists || day.tm_year < 1971 || day.tm_year > 2200) return std::nullopt;
  const auto since_midnight = static_cast<int>(*time_ns / second);
  day.tm_year -= 1900;
  day.tm_mon -= 1;
  day.tm_hour = since_midnight / 3600;
  day.tm_min = since_midnight / 60 % 60;
  day.tm_sec = since_midnight % 60;
  day.tm_isdst = -1;
  const int offset = (std::stoi('0' + zone_hours) * 60 + std::stoi('0' + zone_minutes)) * (sign == "-" ? -60 : 60);
  return (zone.empty() ? std::mktime(&day) : timegm(&day) - offset) * second + *time_ns % second;
}

std::string date(std::uint64_t unix_ns) {
  const auto seconds = static_cast<std::time_t>(unix_ns / second);
  std::tm local{};
  localtime_r(&seconds, &local);
  return fmt::format("{:%F %T}", local);
}

}  // namespace profrt::text

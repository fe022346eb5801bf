#include "report/cli/values.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <map>

#include "report/cli/command.h"

namespace profrt::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::uint64_t parse_time(std::string_view option, const std::string& text) {
  static const std::map<std::string_view, double> units{{"", 1e9},   {"m", 60e9}, {"s", 1e9},
                                                        {"ms", 1e6}, {"us", 1e3}, {"ns", 1}};
  constexpr double longest_ns = 1e18;
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  const auto unit = units.find({rest, end});
  if (error == std::errc() && unit != units.end() && number >= 0 && number * unit->second <= longest_ns) {
    return std::llround(number * unit->second);
  }
  throw UsageError(
      fmt::format("{}: '{}' is not a time since the start. Write one such as 1.5s or 200ms.", option, text));
}

double parse_percent(std::string_view option, const std::string& text) {
  double number = 0;
  const char* const end = text.data() + text.size() - (text.ends_with('%') ? 1 : 0);
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  if (error == std::errc() && rest == end && number >= 0 && std::isfinite(number)) return number;
  throw UsageError(fmt::format("{}: '{}' is not a percentage. Write a number from 0 up, such as 10.", option, text));
}

std::vector<transform::Pattern> parse_patterns(std::string_view option, const std::vector<std::string>& texts) {
  try {
    return {texts.begin(), texts.end()};
  } catch (const std::invalid_argument& problem) {
    throw UsageError(fmt::format("{}: {}", option, problem.what()));
  }
}

std::size_t default_width(bool to_terminal) {
  const std::string_view columns = variable("COLUMNS");
  std::size_t width = 0;
  std::from_chars(columns.data(), columns.data() + columns.size(), width);
  winsize size{};
  if (width == 0 && to_terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) width = size.ws_col;
  return width;
}

bool terminal_wants_color() { return variable("NO_COLOR").empty() && variable("TERM") != "dumb"; }

}  // namespace profrt::cli

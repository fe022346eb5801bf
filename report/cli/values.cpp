#include "report/cli/values.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <charconv>
#include <cmath>
#include <cstdlib>

#include "report/cli/command.h"
#include "report/text/times.h"

namespace profrt::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

model::Moment parse_moment(std::string_view option, std::string_view text) {
  using enum model::Moment::Kind;
  if (text == "now") return {before_end, 0};
  if (const auto ns = text::parse_date(text)) return {date, *ns};
  if (const auto ns = text::parse_time_of_day(text)) return {time_of_day, *ns};
  const bool is_negative = text.starts_with('-');
  if (const auto ns = text::parse_duration(text.substr(is_negative ? 1 : 0)))
    return {is_negative ? before_end : since_start, *ns};
  throw UsageError(fmt::format(
      "{}: '{}' is not a time. Write one since the start (1.5s, 200ms, 2h), one before the end (-10m), a time of day "
      "(03:12) or a date (2027-01-31T03:12).",
      option, text));
}

std::optional<model::Period> parse_period(std::string_view option, std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos || text.find('/') != std::string_view::npos || text == "..") return std::nullopt;
  model::Period period;
  if (dots != 0) period.from = parse_moment(option, text.substr(0, dots));
  if (dots + 2 != text.size()) period.to = parse_moment(option, text.substr(dots + 2));
  return period;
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

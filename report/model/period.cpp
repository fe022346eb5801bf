#include "report/model/period.h"

#include <algorithm>
#include <ctime>

namespace profrt::model {
namespace {

constexpr std::uint64_t second = 1'000'000'000;

/// That time of day, `days` after the day of `unix_ns`.
std::uint64_t on_day(std::uint64_t time_of_day_ns, std::uint64_t unix_ns, int days) {
  const auto seconds = static_cast<std::time_t>(unix_ns / second);
  std::tm day{};
  localtime_r(&seconds, &day);
  const auto since_midnight = static_cast<int>(time_of_day_ns / second);
  day.tm_mday += days;
  day.tm_hour = since_midnight / 3600;
  day.tm_min = since_midnight / 60 % 60;
  day.tm_sec = since_midnight % 60;
  day.tm_isdst = -1;
  return static_cast<std::uint64_t>(std::max<std::time_t>(std::mktime(&day), 0)) * second + time_of_day_ns % second;
}

std::uint64_t resolve(Moment moment, TimeRange extent) {
  if (moment.kind == Moment::Kind::since_start) return extent.from_ns + moment.ns;
  if (moment.kind == Moment::Kind::before_end) return extent.to_ns - std::min(extent.to_ns, moment.ns);
  if (moment.kind == Moment::Kind::date) return moment.ns;
  const int today = on_day(moment.ns, extent.to_ns, 0) <= extent.to_ns ? 0 : -1;
  const std::uint64_t last = on_day(moment.ns, extent.to_ns, today);
  const std::uint64_t next = on_day(moment.ns, extent.to_ns, today + 1);
  return last >= extent.from_ns || extent.from_ns - last <= next - extent.to_ns ? last : next;
}

}  // namespace

TimeRange resolve(const Period& period, TimeRange extent) {
  TimeRange range;
  if (period.from) range.from_ns = resolve(*period.from, extent);
  if (period.to) range.to_ns = resolve(*period.to, extent);
  if (period.from && period.to && period.to->kind == Moment::Kind::time_of_day) {
    range.to_ns = on_day(period.to->ns, range.from_ns, 0);
    if (range.to_ns <= range.from_ns) range.to_ns = on_day(period.to->ns, range.from_ns, 1);
  }
  return range;
}

}  // namespace profrt::model

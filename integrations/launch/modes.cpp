#include "integrations/launch/modes.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace profrt::launch {
namespace {

std::invalid_argument wrong_list(const std::string& problem) {
  return std::invalid_argument(
      fmt::format("{}. Choose from {}, with commas between several", problem, join(Modes::known(), ", ")));
}

}  // namespace

Modes::Modes(std::string_view list) : names_(split(list, ",")) {
  if (names_.empty() || join(names_, ",") != list) throw wrong_list(fmt::format("a mode is missing in '{}'", list));
  for (const std::string& name : names_) {
    if (!contains(known(), name)) throw wrong_list(fmt::format("'{}' is not a mode", name));
    if (std::ranges::count(names_, name) > 1) throw wrong_list(fmt::format("'{}' is given twice", name));
  }
}

bool Modes::has_heap() const { return contains(names_, "heap"); }

}  // namespace profrt::launch

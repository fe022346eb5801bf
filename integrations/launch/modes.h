#pragma once

#include <string>
#include <string_view>

#include "integrations/launch/words.h"

namespace profrt::launch {

/// What a run records. The order counts, since a report shows the first by default.
class Modes {
 public:
  [[nodiscard]] static Words known() { return {"cpu", "wall", "heap"}; }

  Modes() = default;

  /// Reads a list such as `cpu,heap`. Throws std::invalid_argument, whose message says what is wrong with it.
  explicit Modes(std::string_view list);

  [[nodiscard]] bool has_heap() const;

  /// As the variable PROFRT takes them.
  [[nodiscard]] std::string list() const { return join(names_, ","); }

 private:
  Words names_ = {"cpu"};
};

}  // namespace profrt::launch

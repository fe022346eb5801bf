#pragma once

#include <optional>
#include <string_view>

#include "report/model/profile.h"

namespace profrt::model {

/// The value that the set `labels`, which may be `none`, has for `key`.
[[nodiscard]] inline std::optional<std::string_view> label_value(const Profile& profile, Id labels,
                                                                 std::string_view key) {
  for (; labels != none; labels = profile.labels[labels].parent) {
    if (profile.labels[labels].key == key) return profile.labels[labels].value;
  }
  return std::nullopt;
}

}  // namespace profrt::model

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace profrt::model {

/// A note that some samples were left out. Code looks at its kind; only writers make prose.
struct Filter {
  /// Each is followed by its argument. Saved profiles hold these numbers, so add kinds at the end.
  enum class Kind : std::uint8_t {
    other,         ///< The whole note, such as "--focus parse".
    bench,         ///< None.
    process,       ///< The pattern.
    idle_threads,  ///< The whole note.
  };

  Kind kind = Kind::other;
  std::string argument = {};

  friend bool operator==(const Filter&, const Filter&) = default;
};

[[nodiscard]] inline std::vector<std::string> to_text(const std::vector<Filter>& filters) {
  std::vector<std::string> notes;
  notes.reserve(filters.size());
  for (const auto& [kind, argument] : filters) {
    notes.push_back(kind == Filter::Kind::bench     ? "--bench"
                    : kind == Filter::Kind::process ? "--process " + argument
                                                    : argument);
  }
  return notes;
}

}  // namespace profrt::model

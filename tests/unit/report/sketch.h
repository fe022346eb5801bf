#pragma once

// Profiles written by hand.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "report/model/profile.h"

namespace profrt::test {

struct Line {
  /// `root;caller;leaf`. A name that has `+0x` is nameless, `NAME in MODULE` is a library's, `[NAME]` is a marker, and
  /// `*NAME` is inlined.
  std::string stack;
  std::uint64_t microseconds = 1;
  std::string region;  ///< `outer;inner`.
  model::Id thread = 0;
  bool waiting = false;
  std::string labels;  ///< `key=value;key=value`.
};

/// A CPU profile of process 100, whose threads are "main", "worker-1", "worker-2" and so on. Each microsecond is a
/// sample.
[[nodiscard]] model::Profile sketch(const std::vector<Line>& lines);

/// Adds allocations with the stack of the sample `like`, and the heap's sample types after the others.
void add_heap_sample(model::Profile& profile, std::size_t like, const model::HeapValues& values);

[[nodiscard]] std::string folded(const model::Profile& profile);

/// The message of the model::Failure that `action` throws; empty if it throws none.
[[nodiscard]] std::string failure_of(const std::function<void()>& action);

[[nodiscard]] inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace profrt::test

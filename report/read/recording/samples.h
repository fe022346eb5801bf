#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "report/read/recording/tables.h"

namespace profrt::reading {

/// A sample as its record has it. The weight of a thread's first is only nominal.
struct RawSample {
  Sample sample;
  std::uint32_t thread_class = 0;
  bool is_first = false;
  std::uint64_t flags = 0;
};

/// Rebuilds whole stacks from the differences that each stream's samples hold.
class SampleDecoder {
 public:
  explicit SampleDecoder(Tables& tables) : tables_(tables) {}

  void read_thread(Fields fields);
  [[nodiscard]] RawSample read_sample(Fields fields);

  /// The index of the thread that a stream belongs to.
  [[nodiscard]] std::uint32_t thread_of(std::uint32_t stream);
  /// Whether samples were missing from the middle of a stream.
  [[nodiscard]] bool has_gaps() const { return has_gaps_; }

 private:
  struct Interpreted {
    std::uint32_t frame;
    std::uint32_t native_depth;
  };

  /// All outermost first.
  struct Stream {
    std::uint32_t thread = none;
    std::uint32_t thread_class = 0;
    std::uint32_t next_sequence = 0;
    std::uint32_t stack = none;  ///< `none` if the last one is not known.
    std::uint32_t base = none;
    std::size_t omitted_at = SIZE_MAX;  ///< The place of the marker in `native`.
    std::vector<std::uint32_t> native;
    std::vector<std::uint32_t> nodes;  ///< The stack up to and including each native frame.
    std::vector<Interpreted> interpreted;
  };

  void read_stack(Fields& fields, bool has_interpreted, Stream& stream);
  void read_native(Fields& fields, std::size_t count, Stream& stream);
  /// Returns the smallest native depth at which anything changed.
  std::size_t read_interpreted(Fields& fields, bool is_present, Stream& stream);

  Tables& tables_;
  std::unordered_map<std::uint32_t, Stream> streams_;
  std::vector<std::uint32_t> replaced_;  ///< The frames that the sample being read did not keep.
  bool has_gaps_ = false;
};

}  // namespace profrt::reading

#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>

#include "report/read/recording/reader.h"
#include "report/read/recording/record_file.h"
#include "report/read/recording/samples.h"

namespace profrt::reading {

/// Reads the records of a heap profile: a tree of frames, the sites that allocated, and what each epoch changed. A
/// sample is the blocks of one site that came and went together.
class HeapDecoder {
 public:
  using Emit = std::function<void(const Sample&)>;

  HeapDecoder(Tables& tables, SampleDecoder& threads, const ReadOptions& options, Emit emit)
      : tables_(tables), threads_(threads), options_(options), emit_(std::move(emit)) {}

  void read_frame(Fields fields);
  void read_site(Fields fields);
  /// Returns the time of its last event.
  std::uint64_t read_epoch(const Record& record);
  void read_change(const Record& record);
  /// Of version 1. `peak_number` is the header's.
  void read_totals(const Record& record, std::uint64_t peak_number);
  /// Emits the blocks that were never freed.
  void finish();

 private:
  /// Times are the chunk's. The heap is at its peak from `peak_ns`, and as the epoch left it from `end_ns`.
  struct Epoch {
    std::uint64_t first_ns;
    std::uint64_t peak_ns;
    std::uint64_t end_ns;
    std::uint64_t peak_number;
  };
  /// A site's id, and its blocks' birth in the chunk's time, modulo 2 to the 64th.
  using Cohort = std::pair<std::uint32_t, std::uint64_t>;
  /// Blocks that are live so far.
  struct Held {
    std::uint64_t from_ns;
    format::HeapChange gain;
  };

  [[nodiscard]] std::uint32_t stack_of(std::uint32_t id);
  void emit(Cohort cohort, std::uint64_t from_ns, std::uint64_t until_ns, const format::HeapChange& amounts,
            std::uint64_t doubt_ns = 0);
  void take(Cohort cohort, const Epoch& epoch, std::uint64_t until_ns, std::uint64_t bytes, std::uint64_t count);

  Tables& tables_;
  SampleDecoder& threads_;
  const ReadOptions& options_;
  Emit emit_;
  std::unordered_map<std::uint32_t, std::uint32_t> stacks_;
  /// A thread is still a stream, and no stack is `none`: the tables get only what some sample needs.
  std::unordered_map<std::uint32_t, Sample> sites_;
  std::unordered_map<std::uint32_t, Epoch> epochs_;
  std::multimap<Cohort, Held> held_;  ///< The oldest of a cohort first.
};

}  // namespace profrt::reading

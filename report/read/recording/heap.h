#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "report/read/recording/reader.h"
#include "report/read/recording/record_file.h"
#include "report/read/recording/samples.h"

namespace profrt::reading {

/// Reads the records of a heap profile: a tree of frames, and running figures for each site that allocated.
class HeapDecoder {
 public:
  HeapDecoder(Tables& tables, SampleDecoder& threads, std::uint64_t peak_number)
      : tables_(tables), threads_(threads), peak_number_(peak_number) {}

  void read_frame(Fields fields);
  /// Nothing if the site has counted nothing.
  [[nodiscard]] std::optional<Sample> read_site(const Record& record);

 private:
  [[nodiscard]] std::uint32_t stack_of(std::uint32_t id);

  Tables& tables_;
  SampleDecoder& threads_;
  std::uint64_t peak_number_;
  std::unordered_map<std::uint32_t, std::uint32_t> stacks_;
};

}  // namespace profrt::reading

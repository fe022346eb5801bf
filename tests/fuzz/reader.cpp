// Any bytes as a profile. Checksums are repaired first, or hardly any change would get past them to the decoder.

#include "report/read/recording/reader.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "format/layout.h"
#include "report/read/recording/fields.h"

namespace profrt::fuzz {
namespace {

using reading::none;

/// A few bytes can rightly stand for a million frames, which would take all of the fuzzer's time.
bool is_very_deep_sample(format::RecordKind kind, std::string_view content) {
  constexpr int fields_before_the_count = 8;
  try {
    reading::Fields fields(content);
    for (int i = 0; i < fields_before_the_count; ++i) fields.number();
    return kind == format::RecordKind::sample && fields.number() > 2000;
  } catch (const reading::MalformedRecord&) {
    return false;
  }
}

void repair_checksums(std::string& file) {
  format::RecordHeader header{};
  for (std::size_t at = sizeof(format::FileHeader); at + sizeof header <= file.size();) {
    std::memcpy(&header, &file[at], sizeof header);
    const std::size_t unchecked = sizeof header + format::changing_bytes(header.kind());
    if (header.size() <= unchecked || header.size() > file.size() - at) {
      at += format::RecordHeader::alignment;
      continue;
    }
    const std::string_view content(&file[at + sizeof header], header.size() - unchecked);
    if (!is_very_deep_sample(header.kind(), content))
      header.checksum = format::checksum(header.size_and_kind, content.data(), content.size());
    std::memcpy(&file[at], &header, sizeof header);
    at += header.size();
  }
}

void require(bool holds) {
  if (!holds) std::abort();
}

/// What the rest of the report relies on without checking.
void check_indices(const reading::Recording& tables, const std::vector<reading::Sample>& samples) {
  for (const reading::Frame& frame : tables.frames)
    require(frame.kind != reading::FrameKind::native || frame.module < tables.modules.size());
  for (std::size_t i = 0; i < tables.stacks.size(); ++i)
    require((tables.stacks[i].parent == none || tables.stacks[i].parent < i) &&
            tables.stacks[i].frame < tables.frames.size());
  for (std::size_t i = 0; i < tables.regions.size(); ++i)
    require(tables.regions[i].parent == none || tables.regions[i].parent < i);
  for (const reading::Sample& sample : samples) {
    require(sample.stack < tables.stacks.size() && sample.thread < tables.threads.size());
    require(sample.heap == none || sample.heap < tables.heap_values.size());
    require(sample.labels == none || sample.labels < tables.labels.size());
    require(sample.region == none || sample.region < tables.regions.size());
  }
}

}  // namespace
}  // namespace profrt::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace profrt;
  std::string bytes(data, data + size);
  fuzz::repair_checksums(bytes);
  static const int file = memfd_create("profile", 0);
  fuzz::require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), size, 0) == static_cast<ssize_t>(size));

  std::vector<reading::Sample> samples;
  try {
    const reading::Recording tables =
        reading::read_recording("/proc/self/fd/" + std::to_string(file), {size % 4},
                                [&](const reading::Sample& sample) { samples.push_back(sample); });
    fuzz::check_indices(tables, samples);
  } catch (const reading::ReadError& error) {
    fuzz::require(samples.empty() && std::strchr(error.what(), '\n') != nullptr);
  }
  return 0;
}

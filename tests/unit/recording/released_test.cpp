// The files in tests/profiles mean today what they meant when they were recorded.

#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "tests/unit/recording/files.h"

namespace profrt::tests {
namespace {

using reading::Mode;

Contents open_whole(const char* name, Mode mode) {
  Contents contents = read_all(std::filesystem::path(PROFILES) / name);
  CHECK(contents.recording.warnings.empty());
  CHECK(contents.recording.process.mode == mode);
  CHECK(contents.recording.process.exited);
  CHECK(contents.recording.process.command == std::vector<std::string>{"./example"});
  std::set<std::string> threads;
  for (const Spelled& sample : contents.samples) {
    CHECK(!sample.stack.starts_with("[incomplete"));
    threads.insert(sample.thread);
  }
  CHECK((threads.contains("first") && threads.contains("second")));
  return contents;
}

std::uint64_t weight_in(const Contents& contents, std::string_view region) {
  std::uint64_t weight = 0;
  for (const Spelled& sample : contents.samples) weight += sample.region.starts_with(region) ? sample.weight : 0;
  return weight;
}

TEST_CASE("a CPU profile of version 1 opens whole") {
  const Contents contents = open_whole("v1-cpu.profrt", Mode::cpu);
  CHECK(weight_in(contents, "") / 1000 == 70'769);
  CHECK(std::ranges::any_of(contents.samples, [](const Spelled& sample) {
    return sample.stack.ends_with("example+0x2114;example+0x22cb;example+0x2259;example+0x2237");
  }));
}

TEST_CASE("a wall-clock profile of version 1 opens whole") {
  CHECK(weight_in(open_whole("v1-wall.profrt", Mode::wall), "") / 1000 == 88'447);
}

TEST_CASE("a heap profile of version 1 opens whole") {
  const Contents contents = open_whole("v1-heap.profrt", Mode::heap);
  model::HeapValues odd;
  for (std::size_t site = 0; site < contents.samples.size(); ++site) {
    if (contents.samples[site].region.starts_with("work/odd/")) odd += contents.recording.heap_values.at(site);
  }
  CHECK(odd.alloc_bytes == 12 * 300'000);
  CHECK(odd.alloc_count == 24);
  CHECK(odd.live_bytes == 12 * 100'000);
}

TEST_CASE("a profile of version 2 opens whole, with all its modes") {
  const reading::Recording recording = open_whole("v2-all.profrt", Mode::cpu).recording;
  model::HeapValues heap;
  for (const model::HeapValues& values : recording.heap_values) {
    heap += values;
    if (values.lifetime.until_ns == model::never_ns) heap.live_bytes += values.lifetime.bytes;
  }
  CHECK(heap.alloc_bytes / 300'000 == 24);
  CHECK(heap.live_bytes / 100'000 == 24);
  REQUIRE(recording.sample_types.size() == 7);
  CHECK(recording.sample_types[0].stats.total / 1000 == 28413);
  CHECK(recording.sample_types[1].stats.total / 1000 == 59331);
  CHECK(recording.labels.size() == 2);
}

}  // namespace
}  // namespace profrt::tests

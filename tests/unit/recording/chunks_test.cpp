// What version 2 added: several modes, chunks, and names that come under several ids.

#include <doctest/doctest.h>

#include <fstream>

#include "report/read/load.h"
#include "report/read/recording/tables.h"
#include "report/transform/select.h"
#include "tests/unit/recording/files.h"

namespace profrt::tests {
namespace {

using format::RecordKind;
using format::Total;
using model::Metric;

constexpr std::uint64_t ms = 1'000'000;

/// One second of a recording in CPU and heap mode. It has thread 1, and a function `f` that is heap frame 1.
Sketch chunk(std::uint64_t number, std::uint64_t loading_ns = 0) {
  const std::uint64_t modes = set_of(format::Mode::cpu) | set_of(format::Mode::heap);
  Sketch sketch(
      {0U, 1000U, 0U, 1U, 0U, (number + 1) * 1000 * ms, 0U, loading_ns, 1U, 42U, 9U, "app", 0U, modes, 77U, number});
  sketch.add(RecordKind::thread, {1U, 42U, 0U, "main", 1U}).add(RecordKind::function, {1U, 0U, "f"});
  return sketch.add(RecordKind::heap_frame, {1U, 0U, 3U, 1U, 0U}).set(Total::duration_ns, 1000 * ms);
}

/// A sample of stream 1 in the interpreted function `function`.
void add_sample(Sketch& sketch, std::uint64_t sequence, std::uint64_t weight, std::uint64_t region = 0,
                std::uint64_t labels = 0, std::uint64_t function = 1) {
  const std::uint64_t flags = format::interpreted | format::labelled;
  sketch.add(RecordKind::sample, {1U, sequence, flags, 5U, weight, region, labels, 0U, 0U, 0U, 0U, 1U, function, 0U});
}

/// Site 1 and its one epoch, which leaves `live` bytes after a peak of `peak`.
Sketch with_heap(Sketch sketch, std::uint64_t allocated, std::uint64_t live, std::uint64_t peak,
                 std::uint64_t frame = 1, std::uint64_t stream = 1) {
  const std::uint64_t count = allocated != 0 ? 1 : 0;
  sketch.add(RecordKind::heap_site, {1U, frame, stream, 0U, 0U}).add(RecordKind::heap_epoch, {1U, 5U}, {9, 7, 2});
  return sketch.add(RecordKind::heap_change, {1U, 1U, 0U, 0U},
                    {count, allocated, count, live, live != 0 ? 1U : 0U, peak, 2});
}

model::Profile load(const std::vector<Sketch>& files, std::optional<Metric> metric = {}) {
  const Scratch scratch;
  for (std::size_t i = 0; i < files.size(); ++i)
    std::ofstream(scratch.folder() / (std::to_string(i) + ".profrt"), std::ios::binary) << files[i].bytes();
  model::Profile profile = reading::load(reading::find_inputs({&scratch.folder(), 1}), {.metric = metric});
  transform::sum_heap_values(profile);
  CHECK(profile.warnings.empty());
  return profile;
}

TEST_CASE("chunks add up in time as one process, and a shorter copy of one does not count") {
  Sketch first = chunk(0);
  Sketch second = chunk(1);
  add_sample(first, 0, 1 * ms);
  const Sketch copy = first;
  add_sample(first, 1, 2 * ms);
  add_sample(second, 0, 4 * ms);
  const model::Profile profile = load({second, copy, first, copy});
  CHECK(profile.stats().total == 7 * ms);
  REQUIRE(profile.processes.size() == 1);
  CHECK(profile.processes[0].duration_ns == 2000 * ms);
  CHECK(profile.threads.size() == 1);
}

TEST_CASE("a recording's live heap is its last chunk's, and its peak the highest of any") {
  const model::Profile profile =
      load({with_heap(chunk(0), 100, 60, 70), with_heap(chunk(1), 200, 30, 250), with_heap(chunk(2), 400, 10, 90)},
           Metric::peak_bytes);
  CHECK(profile.heap == model::HeapValues{700, 3, 10, 250, 10, 1});
  REQUIRE(profile.samples.size() == 1);
  CHECK(profile.samples[0].time_ns == 1000 * ms);
}

TEST_CASE("time before the runtime started is the program's loading, and no loss") {
  Sketch sketch = chunk(0, 3 * ms);
  add_sample(sketch, 0, 10 * ms);
  sketch.set(Total::cpu_ns, 14 * ms);
  CHECK(read_all(sketch).weight_of("[program loading]") == 3 * ms);
  const model::ProfileStats stats = load({sketch}).stats();
  CHECK(stats.unsampled == 1 * ms);
  CHECK(stats.sampled() == 10 * ms);
}

TEST_CASE("a chunk that only repeats live blocks is a profile") {
  const Sketch later = with_heap(chunk(1), 0, 60, 60);
  CHECK(load({later}, Metric::live_bytes).heap.live_bytes == 60);
}

TEST_CASE("a run that is all loading is a profile, if that took long") {
  const auto load_run = [](std::uint64_t ns) {
    const Scratch scratch;
    const std::filesystem::path file = scratch.write(chunk(0, ns).set(Total::cpu_ns, ns).bytes());
    return reading::load(reading::find_inputs({&file, 1}), {});
  };
  CHECK(load_run(200 * ms).stats().loading == 200 * ms);
  CHECK_THROWS_WITH(load_run(2 * ms), doctest::Contains("too short"));
}

TEST_CASE("the site of allocations that found no room is no damage, though it has no thread") {
  const Sketch full = with_heap(chunk(0), 100, 0, 0, 0, 0);
  CHECK(read_all(full).recording.warnings.empty());
  const Sketch damaged = with_heap(chunk(0), 100, 0, 0, 0, 9);
  CHECK(read_all(damaged).recording.warnings.size() == 1);
}

TEST_CASE("what two contexts share is their common region and labels") {
  reading::Recording recording;
  recording.regions = {{model::none, "all"}, {0, "one"}, {0, "two"}, {2, "inner"}, {model::none, "other"}};
  recording.labels = {{model::none, "step", "a"}, {0, "tenant", "x"}, {model::none, "step", "b"}, {2, "tenant", "x"}};
  reading::Tables tables(recording);
  CHECK(tables.common_region(1, 3) == 0);
  CHECK(tables.common_region(3, 2) == 2);
  CHECK(tables.common_region(3, 4) == model::none);
  CHECK(tables.common_labels(0, 2) == model::none);
  const std::uint32_t set = tables.common_labels(1, 3);
  const model::Label& shared = recording.labels.at(set);
  CHECK(shared.key + '=' + shared.value == "tenant=x");
  CHECK(shared.parent == model::none);
}

TEST_CASE("a region, a label or a function that comes under several ids is one") {
  Sketch sketch = chunk(0);
  sketch.add(RecordKind::function, {2U, 0U, "f"});
  for (const std::uint64_t id : {1, 2}) {
    sketch.add(RecordKind::region, {id, 0U, "bench:sort"}).add(RecordKind::label, {id, 0U, "tenant", "a"});
    add_sample(sketch.add(RecordKind::iterations, {id, 10 * id, 0U}), id - 1, ms, id, id, id);
  }
  const reading::Recording recording = read_all(sketch).recording;
  CHECK(recording.frames.size() == 1);
  CHECK(recording.labels.size() == 1);
  REQUIRE(recording.regions.size() == 1);
  CHECK(recording.region_counts[0].entries == 20);
}

TEST_CASE("a thinned heap profile no longer claims to be exact") {
  const Sketch sketch = with_heap(chunk(0), 8, 8, 8).set(Total::thinning, 4);
  CHECK(load({sketch}, Metric::alloc_bytes).stats().heap_sample_bytes == 4);
}

}  // namespace
}  // namespace profrt::tests

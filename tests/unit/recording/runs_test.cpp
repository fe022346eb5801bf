#include <doctest/doctest.h>

#include "report/read/recording/reader.h"

namespace profrt::reading {
namespace {

using Times = std::vector<std::uint64_t>;

Process process(std::uint64_t started, std::uint64_t run_id, ProcessKey key, std::vector<ProcessKey> ancestors = {}) {
  Process made;
  made.started_unix_ns = started;
  made.run_id = run_id;
  made.key = key;
  made.ancestors = std::move(ancestors);
  return made;
}

Times newest(const std::vector<Process>& processes) {
  Times started;
  for (const Process& member : newest_run(processes)) started.push_back(member.started_unix_ns);
  return started;
}

TEST_CASE("with no profiles there is no run") { CHECK(newest({}).empty()); }

TEST_CASE("two runs from one shell are apart") {
  CHECK(newest({process(2, 2, {11, 6}, {{1, 1}}), process(1, 1, {10, 5}, {{1, 1}})}) == Times{2});
}

TEST_CASE("a run has its later images and its descendants, even through a process that was not profiled") {
  CHECK(newest({process(4, 4, {13, 8}, {{12, 7}, {10, 5}}), process(2, 2, {10, 5}), process(3, 3, {10, 5}),
                process(1, 1, {9, 4})}) == Times{2, 3, 4});
}

TEST_CASE("an orphan stays in its run by the run's id") {
  CHECK(newest({process(1, 7, {10, 5}), process(2, 7, {12, 6}, {{1, 1}})}) == Times{1, 2});
}

TEST_CASE("a late child of an older run does not make it the newest") {
  CHECK(newest({process(1, 1, {10, 5}), process(2, 2, {11, 6}), process(3, 3, {12, 7}, {{10, 5}})}) == Times{2});
}

TEST_CASE("a pid that is used again, or has no start time, joins nothing") {
  CHECK(newest({process(1, 1, {10, 5}), process(2, 2, {10, 6})}) == Times{2});
  CHECK(newest({process(1, 1, {1, 0}), process(2, 2, {1, 0})}) == Times{2});
}

TEST_CASE("time before an exec is shown once") {
  std::vector processes{process(1, 1, {10, 5}), process(2, 1, {10, 5}), process(0, 1, {11, 5})};
  processes[0].cpu_ns = 300;
  processes[1].cpu_ns_before_start = 340;
  processes[2].cpu_ns = 9000;
  CHECK(cpu_ns_in_earlier_images(processes[1], processes) == 300);
  CHECK(cpu_ns_in_earlier_images(processes[0], processes) == 0);
}

}  // namespace
}  // namespace profrt::reading

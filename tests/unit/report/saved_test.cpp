#include "report/read/saved/saved.h"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "report/write/writers.h"
#include "tests/unit/report/sketch.h"

namespace profrt::test {
namespace {

model::Profile example() {
  return sketch({{"main;*inlined;libc.so.6+0x10", 3, "outer;inner"}, {"[unsampled]", 4, "", 1}});
}

std::string bytes_of(const model::Profile& profile) {
  std::ostringstream out;
  writing::write_saved(profile, out);
  return out.str();
}

std::string json_of(const model::Profile& profile) {
  std::ostringstream out;
  writing::write_json(profile, out);
  return out.str();
}

/// The profile as JSON, or why it cannot be read.
std::string reread(const std::string& bytes) {
  const auto file = std::filesystem::temp_directory_path() / fmt::format("profrt-saved-test-{}", getpid());
  std::ofstream(file, std::ios::binary) << bytes;
  std::string json;
  const std::string failure = failure_of([&] { json = json_of(reading::read_saved(file)); });
  std::filesystem::remove(file);
  return json + failure;
}

TEST_CASE("a saved profile reads back as it was") { CHECK(reread(bytes_of(example())) == json_of(example())); }

TEST_CASE("a saved profile that is cut anywhere is refused") {
  const std::string bytes = bytes_of(example());
  for (std::size_t size = 0; size < bytes.size(); ++size) REQUIRE(has(reread(bytes.substr(0, size)), "damaged"));
}

TEST_CASE("a saved profile whose tables disagree is refused") {
  const std::vector<void (*)(model::Profile&)> faults{
      [](model::Profile& p) { p.stacks[0].parent = 1; },     [](model::Profile& p) { p.stacks[0].frame = 99; },
      [](model::Profile& p) { p.frames[0].function = 99; },  [](model::Profile& p) { p.frames[0].file = 99; },
      [](model::Profile& p) { p.functions[0].module = 99; }, [](model::Profile& p) { p.regions[0].parent = 0; },
      [](model::Profile& p) { p.threads[0].process = 1; },   [](model::Profile& p) { p.samples[0].stack = 99; },
      [](model::Profile& p) { p.samples[0].thread = 99; },   [](model::Profile& p) { p.slice_ns = 0; }};
  for (const auto fault : faults) {
    model::Profile profile = example();
    fault(profile);
    CHECK(has(reread(bytes_of(profile)), "damaged"));
  }
}

TEST_CASE("names in a saved profile are made printable, whoever wrote it") {
  model::Profile profile = example();
  profile.functions[0].name = "\x1b\xff";
  CHECK(has(reread(bytes_of(profile)), R"(\\x1b\\xff)"));
}

TEST_CASE("a newer saved profile says to update") {
  std::string bytes = bytes_of(example());
  ++bytes[8];
  CHECK(has(reread(bytes), "newer profrt"));
}

}  // namespace
}  // namespace profrt::test

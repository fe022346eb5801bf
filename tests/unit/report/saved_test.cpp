#include "report/read/saved/saved.h"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <fstream>
#include <random>
#include <sstream>

#include "report/write/writers.h"
#include "tests/unit/report/sketch.h"

namespace profrt::test {
namespace {

model::Profile example() {
  model::Profile profile =
      sketch({{"main;*inlined;libc.so.6+0x10", 3, "outer;inner", 0, false, "a=1;b=2"}, {"[unsampled]", 4, "", 1}});
  add_heap_sample(profile, 0, {1, 2, 3, 4});
  profile.mappings = {{0, "abcd", 0x1000, 0x2000, 0x400}};
  profile.locations = {{0, 0x1234}};
  profile.frames[0].location = 0;
  profile.files = {{.path = "a.c", .modified_ns = 5, .checksums = {{7, 8}}}};
  profile.iteration_counts = {{0, "sort", 1.5}};
  profile.warnings = {model::Warning::of_runtime(format::Diagnostic::thinned),
                      {model::Warning::Kind::stripped_modules, {"a", "b"}}};
  return profile;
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

/// A saved profile's message, and the file that holds one.
std::string message_of(const std::string& file) {
  std::string message(1 << 16, '\0');
  uLongf size = message.size();
  REQUIRE(uncompress(reinterpret_cast<Bytef*>(message.data()), &size, reinterpret_cast<const Bytef*>(&file[9]),
                     file.size() - 9) == Z_OK);
  return message.substr(0, size);
}

std::string file_of(const std::string& message) {
  std::string packed(compressBound(message.size()), '\0');
  uLongf size = packed.size();
  REQUIRE(compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(message.data()),
                   message.size()) == Z_OK);
  return "profrtz\n\x02" + packed.substr(0, size);
}

/// The profile as `show` gives it, or why it cannot be read.
std::string reread(const std::string& bytes, std::string (*show)(const model::Profile&) = json_of) {
  const auto file = std::filesystem::temp_directory_path() / fmt::format("profrt-saved-test-{}", getpid());
  std::ofstream(file, std::ios::binary) << bytes;
  std::string json;
  const std::string failure = failure_of([&] { json = show(reading::read_saved(file)); });
  std::filesystem::remove(file);
  return json + failure;
}

TEST_CASE("a saved profile reads back as it was") {
  CHECK(reread(bytes_of(example())) == json_of(example()));
  CHECK(reread(bytes_of(example()), bytes_of) == bytes_of(example()));
}

TEST_CASE("a field that a later release adds to a saved profile is passed over") {
  CHECK(reread(file_of(message_of(bytes_of(example())) + "\xfa\x07\x03new")) == json_of(example()));
}

TEST_CASE("no change to a saved profile's message is a crash") {
  const std::string message = message_of(bytes_of(example()));
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string damaged = message;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    refused += has(reread(file_of(damaged)), "cut short or damaged") ? 1 : 0;
  }
  CHECK(refused > 200);
}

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
      [](model::Profile& p) { p.samples[0].thread = 99; },   [](model::Profile& p) { p.slice_ns = 0; },
      [](model::Profile& p) { p.samples[0].labels = 99; },   [](model::Profile& p) { p.samples[0].heap = 99; },
      [](model::Profile& p) { p.labels[0].parent = 0; },     [](model::Profile& p) { p.frames[0].location = 1; },
      [](model::Profile& p) { p.locations[0].mapping = 1; }, [](model::Profile& p) { p.mappings[0].module = 99; },
      [](model::Profile& p) { p.sample_types.clear(); },     [](model::Profile& p) { p.stacks[0].parent = 0; }};
  for (const auto fault : faults) {
    model::Profile profile = example();
    fault(profile);
    CHECK(has(reread(bytes_of(profile)), "damaged"));
  }
}

TEST_CASE("a saved profile whose weights cannot be summed is refused") {
  model::Profile profile = example();
  profile.samples[0].weight = UINT64_MAX;
  CHECK(has(reread(bytes_of(profile)), "damaged"));

  profile = example();
  add_heap_sample(profile, 0, {.live_bytes = UINT64_MAX});
  CHECK(has(reread(bytes_of(profile)), "damaged"));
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

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <random>

#include "report/read/names/name_keeper.h"
#include "report/read/names/store.h"

namespace profrt::test {
namespace {

using symbolize::Symbolication;

constexpr std::array<std::uint64_t, 1> address{0x1000};

Symbolication naming(const char* name, std::uint32_t line = 0) {
  return {.chains = {{{.name = name, .full_name = name, .file = line == 0 ? "" : "a.c", .line = line}}}};
}

Symbolication gone(std::size_t count = 1) {
  return {.chains = {count, {{.name = "app+0x1000", .nameless = true}}}, .warnings = {"rebuilt"}, .lacks_binary = true};
}

struct Kept {
  Symbolication choose(Symbolication today, const char* settings = "usual") {
    return reading::NameKeeper(entry, "module", settings).choose(address, std::move(today));
  }

  reading::Store::Entry entry;
};

TEST_CASE_FIXTURE(Kept, "kept names stand in for a binary that is gone, whatever the settings") {
  CHECK(choose(gone()).warnings == std::vector<std::string>{"rebuilt"});
  CHECK(!entry.is_changed);
  choose(naming("parse", 3));
  const Symbolication later = choose(gone(), "other");
  CHECK(later.chains.at(0).at(0).name == "parse");
  CHECK(later.warnings.empty());
}

TEST_CASE_FIXTURE(Kept, "addresses that were sampled after the names were kept leave the warning in place") {
  choose(naming("parse"));
  const Symbolication later =
      reading::NameKeeper(entry, "module", "usual").choose(std::array<std::uint64_t, 2>{0x1000, 0x2000}, gone(2));
  CHECK(later.chains.at(0).at(0).name == "parse");
  CHECK(later.chains.at(1).at(0).nameless);
  CHECK(later.warnings.size() == 1);
}

TEST_CASE_FIXTURE(Kept, "a line that has moved in files beside the binary stays where it was") {
  choose(naming("parse", 3));
  CHECK(choose(naming("parse", 9)).chains.at(0).at(0).line == 3);
}

TEST_CASE_FIXTURE(Kept, "better names replace kept ones, and worse ones do not") {
  choose(naming("parse"));
  choose(naming("parse", 3), "with debug files");
  CHECK(choose(naming("parse")).chains.at(0).at(0).line == 0);
  CHECK(choose(gone()).chains.at(0).at(0).line == 3);
}

TEST_CASE("kept names read back as they were, and damage to them is never a crash") {
  reading::Run run;
  reading::Module& module = run.modules[std::string("key\0\xff", 5)];
  module = {.settings = "settings", .warnings = {"one", "two"}, .lacks_symbols = true};
  module.chains[7] = {{"f", "f(int)", "a.c", 3, "a.h", 1, symbolize::Language::cpp}, {.name = "g", .inlined = true}};
  module.sources["a.c"] = {99, {{3, "text"}, {4, ""}}};
  run.timings = {{"sort", 1.5, 10, 20}};
  const std::string bytes = encode(run);
  const std::optional<reading::Run> read = reading::decode(bytes);
  CHECK(encode(read.value_or(reading::Run())) == bytes);
  CHECK(read.value_or(reading::Run()).timings == run.timings);

  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string damaged = bytes;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    refused += reading::decode(damaged) ? 0 : 1;
  }
  CHECK(refused > 0);
}

TEST_CASE("the cache drops its oldest names, and nothing else") {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / fmt::format("profrt-keep-test-{}", getpid());
  create_directories(folder);
  int age = 0;
  for (const char* name : {"a.names", "b.names", "c.names", "d.names", "other.txt"}) {
    std::ofstream(folder / name) << "ten bytes.";
    last_write_time(folder / name, fs::file_time_type::clock::now() - std::chrono::hours(++age));
  }
  reading::trim(folder, 3, 1000);
  CHECK((exists(folder / "c.names") && !exists(folder / "d.names")));
  reading::trim(folder, 3, 25);
  CHECK((exists(folder / "b.names") && !exists(folder / "c.names") && exists(folder / "other.txt")));
  remove_all(folder);
}

}  // namespace
}  // namespace profrt::test

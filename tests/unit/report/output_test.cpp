#include <doctest/doctest.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "report/model/builder.h"
#include "report/text/printable.h"
#include "report/write/terminal/views.h"
#include "report/write/writers.h"
#include "tests/unit/report/sketch.h"

namespace profrt::test {
namespace {

template <typename Write>
std::string page_of(const model::Profile& profile, Write write, const writing::Layout& layout = {}) {
  std::ostringstream out;
  writing::Page page(out, layout);
  page.heading(profile);
  write(profile, page);
  return out.str();
}

/// Runs of spaces become one.
std::string squeezed(std::string text) {
  text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
  return text;
}

model::Profile compared(const std::vector<Line>& before, const std::vector<Line>& after) {
  model::Profile profile = sketch(after);
  model::Profile base = sketch(before);
  model::Builder builder(profile);
  adopt_tables(builder, base);
  profile.base = {base.samples, base.stats()};
  return profile;
}

TEST_CASE("folded weights add up, though each is under a microsecond") {
  std::vector<Line> lines(1000);
  for (std::size_t i = 0; i < lines.size(); ++i) lines[i].stack = std::to_string(i);
  model::Profile profile = sketch(lines);
  for (model::Sample& sample : profile.samples) sample.weight = 400;
  const std::string text = folded(profile);
  CHECK(std::ranges::count(text, '\n') == 400);
  CHECK(!has(text, " 0\n"));
}

TEST_CASE("a semicolon in a name does not split a folded frame") {
  model::Profile profile = sketch({{"f"}});
  profile.functions[0].name = "[u8; 4]";
  CHECK(folded(profile) == "[u8, 4] 1\n");
}

TEST_CASE("the summary opens with how far to trust it") {
  model::Profile profile = sketch({{"main;work", 600}, {"[incomplete: x];work", 200}, {"[unsampled]", 200}});
  profile.stats() = {.clock = "posix",
                     .samples = 2,
                     .dropped_samples = 3,
                     .cpu_ns = 1'000'000,
                     .overhead_ns = 5000,
                     .total = 1'000'000,
                     .incomplete = 200'000,
                     .unsampled = 200'000};
  const std::string text = squeezed(page_of(profile, writing::write_summary));
  CHECK(
      text.starts_with("./app --fast\nCPU time 1.00 ms in 1.00 s elapsed; 2 samples at 2500 Hz, posix clock\n"
                       "Whole stacks 75.0%; unsampled 20.0%; 3 samples dropped; measured overhead 0.5%\n"));
  CHECK(has(text, "800 us 80.0% 800 us 80.0% work"));
}

TEST_CASE("where libraries take the time, the summary says whose calls they were") {
  const std::string text =
      squeezed(page_of(sketch({{"main;copy;memmove in libc", 3}, {"main", 1}}), writing::write_summary));
  CHECK(has(text, "libraries it calls\n3.00 us 75.0% 3.00 us 75.0% copy app\n1.00 us 25.0% 4.00 us 100.0% main"));
  CHECK(!has(page_of(sketch({{"main;memmove in libc", 1}, {"main", 9}}), writing::write_summary), "libraries"));
}

TEST_CASE("no line is wider than the terminal") {
  const std::string name = std::string(150, 'x') + "日本語";
  const model::Profile profile =
      sketch({{"main;" + name, 5, name}, {"main;b;c in " + name, 5, "", 1}, {"main;b;d", 5}});
  for (const std::size_t width : {1, 10, 40, 61, 80, 120}) {
    std::istringstream lines(page_of(profile, writing::write_summary, {width}) +
                             page_of(profile, writing::write_tree, {width}));
    for (std::string line; std::getline(lines, line);) CHECK(text::width(line) <= width);
  }
  CHECK(has(page_of(profile, writing::write_summary), name));
}

TEST_CASE("the tree indents only where it forks, and leaves out small branches") {
  const std::string text =
      page_of(sketch({{"main;a;b;c", 600}, {"main;a;d", 399}, {"main;tiny", 1}}), writing::write_tree);
  CHECK(has(squeezed(text),
            "- main app\n 999 us 99.9% - → a app\n 600 us 60.0% - ├ b app\n 600 us 60.0% 600 us │ → c app\n"
            " 399 us 39.9% 399 us └ d app\n"));
  CHECK(!has(text, "tiny"));
}

TEST_CASE("callers and callees count a sample once") {
  const model::Profile profile = sketch({{"main;f;g;f;g;f", 3}, {"other;f;h", 1}});
  const std::string text = squeezed(page_of(profile, [](const model::Profile& of, writing::Page& page) {
    write_callers(of, {false, true, false, false, false}, page);
  }));
  CHECK(has(text, "Called by\n3.00 us 75.0% main app\n3.00 us 75.0% g app\n1.00 us 25.0% other app\n"));
  CHECK(has(text, "Calls\n3.00 us 75.0% g app\n1.00 us 25.0% h app\n"));
}

TEST_CASE("a diff marks noise, and lists real changes first") {
  const model::Profile profile =
      compared({{"steady", 10'000}, {"old", 100}, {"grows", 20}}, {{"steady", 10'200}, {"grows", 80}});
  const std::string text = squeezed(page_of(profile, writing::write_diff));
  CHECK(has(text,
            "self\n -100 us gone 100 us - old app\n +60.0 us +300.0% 20.0 us 80.0 us grows app\n~ +200 us +2.0% 10.0 "
            "ms 10.2 ms steady"));
  CHECK(folded(profile) == "grows 20 80\nold 100 0\nsteady 10000 10200\n");
}

TEST_CASE("the noise of a thinned profile is that of its heavy samples") {
  model::Profile profile = compared({{"early", 10'000}, {"late", 10'000}}, {{"early", 10'000}, {"late", 12'000}});
  profile.samples[1].count /= 100;
  profile.base->samples[1].count /= 100;
  profile.stats().samples = profile.base->stats.samples = 10'100;
  profile.stats().thinning = profile.base->stats.thinning = 100;
  CHECK(analysis::Noise(profile).explains(10'000'000, 12'000'000));
  CHECK(!analysis::Noise(profile).explains(10'000'000, 16'000'000));
}

TEST_CASE("no change in an exact heap profile is noise") {
  model::Profile profile = compared({{"a", 1000}}, {{"a", 1001}});
  profile.sample_types[0].metric = model::Metric::alloc_bytes;
  profile.stats().heap_sample_bytes = profile.base->stats.heap_sample_bytes = 1;
  CHECK(!analysis::Noise(profile).explains(1000, 1001));
}

TEST_CASE("json holds the tables and the sums") {
  std::ostringstream out;
  writing::write_json(compared({{"main", 1}}, {{"main;\"\\\n\xff", 2, "r"}}), out);
  const auto json = nlohmann::json::parse(out.str());
  const auto& frame = json["frames"][json["stacks"][json["samples"][0]["stack"].get<int>()]["frame"].get<int>()];
  CHECK(json["functions"][frame["function"].get<int>()]["name"] == "\"\\\\x0a\\xff");
  CHECK(json["functions"][0]["total"] == 2000);
  CHECK(json["functions"][0]["base"]["self"] == 1000);
  CHECK(json["regions"][0]["total"] == 2000);
}

}  // namespace
}  // namespace profrt::test

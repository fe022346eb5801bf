#include "report/transform/tails.h"

#include <doctest/doctest.h>

#include <random>

#include "tests/unit/report/sketch.h"

namespace profrt::transform {
namespace {

using test::has;

/// Of a stack in which `main` calls these functions of a library.
std::string tail_of(const std::vector<std::string>& names) {
  std::string stack = "main";
  for (const std::string& name : names) stack += ";" + name + " in library";
  const model::Profile profile = test::sketch({{stack}});
  const Tails tails(profile);
  return tails.text(tails.of(profile.samples[0].stack));
}

TEST_CASE("a short tail keeps its repeats") { CHECK(tail_of({"a", "b", "a", "b", "a"}) == "\na\nb\na\nb\na"); }

TEST_CASE("thousands of repeated calls hide no function of a tail") {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    std::vector<std::string> names{"first"};
    while (names.size() < 2000) names.push_back("apply" + std::to_string(random() % 3));
    names[1 + random() % 1998] = "bind";
    const std::string text = tail_of(names);
    CHECK(text.starts_with("\nfirst\n"));
    CHECK(has(text, "\nbind\n"));
    CHECK(text.ends_with("\n" + names.back()));
  }
}

}  // namespace
}  // namespace profrt::transform

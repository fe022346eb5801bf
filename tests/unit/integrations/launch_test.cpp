#include <doctest/doctest.h>

#include <random>

#include "integrations/launch/preload.h"
#include "integrations/launch/process.h"

namespace profrt::launch {
namespace {

TEST_CASE("a shell reads a quoted line back as the same words") {
  std::mt19937 random(1);
  Words words(200);
  std::string expected;
  for (std::string& word : words) {
    for (auto length = random() % 6; length > 0; --length) word += static_cast<char>(1 + random() % 255);
    expected += "<" + word + ">";
  }
  CHECK(capture({{"sh", "-c", "printf '<%s>' " + shell_line(words)}}).output == expected);
}

TEST_CASE("a run inside another preloads one runtime") {
  CHECK(preload_list("/new/libprofrt-heap-preload.so", "/old/libprofrt-preload.so a.so:b.so") ==
        "/new/libprofrt-heap-preload.so:a.so:b.so");
}

TEST_CASE("a command's variables are set for it alone") {
  CHECK(capture({{"sh", "-c", "printf $ONLY_THERE"}, {{"ONLY_THERE", "yes"}}}).output == "yes");
  CHECK(variable("ONLY_THERE").empty());
}

TEST_CASE("one failure among parallel commands fails them all") {
  const Command good{{"true"}};
  CHECK(run_in_parallel(std::vector<Command>(9, good)));
  CHECK_FALSE(run_in_parallel({good, good, Command{{"false"}}, good}));
}

}  // namespace
}  // namespace profrt::launch

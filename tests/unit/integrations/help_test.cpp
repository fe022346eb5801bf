#include "integrations/manual/help.h"

#include <doctest/doctest.h>

#include "integrations/manual/writers.h"

namespace profrt::manual {
namespace {

using launch::Words;

constexpr const char* compact_layout = R"(Does things
Usage: ./tool [OPTIONS] [SUBCOMMAND]

Options:
  -o,--out DIR                Where to
  --preset :{minimal,recommended,exact} REQUIRED
                              Which one,
                              of three
  --exactly-this-long-an FILE Tight

Subcommands:
  go                          Goes

Examples:
  .tool a\b --x
)";

constexpr const char* spaced_layout = R"(Does things


./tool [OPTIONS] [SUBCOMMAND]


OPTIONS:
  -o,     --out DIR           Where to
          --preset :{minimal,recommended,exact} REQUIRED
                              Which one,
                              of three
          --exactly-this FILE Tight

SUBCOMMANDS:
  go                          Goes
)";

TEST_CASE("help is read in the layouts of both old and new CLI11") {
  for (const char* text : {compact_layout, spaced_layout}) {
    const Help help = parse_help({"tool"}, text);
    CHECK(help.summary == "Does things");
    CHECK(help.usage == "tool [OPTIONS] [SUBCOMMAND]");
    REQUIRE(help.options.size() == 3);
    CHECK(help.options[0].names == Words{"-o", "--out"});
    CHECK(help.options[0].takes_path());
    CHECK(help.options[1].choices == Words{"minimal", "recommended", "exact"});
    CHECK(help.options[1].description == "Which one, of three");
    CHECK(help.options[2].description == "Tight");
    REQUIRE(help.subcommands.size() == 1);
    CHECK(help.subcommands[0].path == Words{"tool", "go"});
  }
}

TEST_CASE("values may be listed at the end of a description") {
  const Help help = parse_help({"tool"}, R"(tool [OPTIONS]
Filters:
  --color WHEN                Use colour: auto (default), always or never (see below)
  --from TIME                 Only from then, such as 1s or 2ms
)");
  REQUIRE(help.options.size() == 2);
  CHECK(help.options[0].choices == Words{"auto", "always", "never"});
  CHECK(help.options[1].choices.empty());
}

TEST_CASE("an example keeps its dashes and backslashes in the man page") {
  const std::string page = man_page(parse_help({"tool"}, compact_layout), "1", "");
  CHECK(page.find(".EX\n  .tool a\\eb \\-\\-x\n.EE\n") != std::string::npos);
}

TEST_CASE("text that is no help has no usage") { CHECK(parse_help({"tool"}, "oops\n").usage.empty()); }

}  // namespace
}  // namespace profrt::manual

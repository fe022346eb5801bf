#include <doctest/doctest.h>

#include <CLI/CLI.hpp>

#include "integrations/manual/writers.h"

namespace profrt::manual {
namespace {

using launch::Words;

CommandSpec tool() {
  CLI::App app("Does things", "tool");
  app.add_option("-o,--out", "Where to,\nat length")->type_name("DIR");
  app.add_option("--color", "Any of red, green or blue")->option_text("WHEN")->check(CLI::IsMember({"on", "off"}));
  app.add_flag("--secret")->group("");
  app.add_flag("--quick")->group("Speed");
  app.add_subcommand("go", "Goes")->add_option("PLACE", "Where")->required();
  app.footer("Examples:\n  .tool a\\b --x");
  return spec_of(app);
}

TEST_CASE("options are as declared, whatever their descriptions say") {
  const CommandSpec command = tool();
  REQUIRE(command.options.size() == 4);
  CHECK(command.options[0].names == Words{"-h", "--help"});
  CHECK(command.options[1].names == Words{"-o", "--out"});
  CHECK(command.options[1].takes_path());
  CHECK(command.options[1].description == "Where to, at length");
  CHECK(command.options[2].value == "WHEN");
  CHECK(command.options[2].choices == Words{"on", "off"});
  CHECK(command.options[3].names == Words{"--quick"});
  CHECK(command.options[3].value.empty());
}

TEST_CASE("a subcommand has its whole path, and its positional arguments in its usage") {
  const CommandSpec command = tool();
  REQUIRE(command.subcommands.size() == 1);
  CHECK(command.subcommands[0].usage == "tool go [OPTIONS] PLACE");
}

TEST_CASE("the man page has the groups' headings, and examples keep their dashes and backslashes") {
  const std::string page = man_page(tool(), "1", "");
  CHECK(page.find(".SS Speed\n.TP\n\\fB\\-\\-quick") != std::string::npos);
  CHECK(page.find(".EX\n  .tool a\\eb \\-\\-x\n.EE\n") != std::string::npos);
}

}  // namespace
}  // namespace profrt::manual

#include "report/write/svg/captions.h"

#include <doctest/doctest.h>

namespace profrt::writing {

TEST_CASE("a name that does not fit loses its outer scopes first") {
  CHECK(fit_name("app::parser::scan", 17) == "app::parser::scan");
  CHECK(fit_name("app::parser::scan", 16) == "parser::scan");
  CHECK(fit_name("app::parser::scan", 3) == "sc…");
  CHECK(fit_name("<a::T as b::Eq>::eq", 12) == "eq");
  CHECK(fit_name("app::run::{{closure}}", 8) == "run::{{…");
  CHECK(fit_name("Nat.fold.loop [at Work.sum #0]", 12) == "fold.loop");
  CHECK(fit_name("libc.so.6+0x1234", 8) == "libc.so…");
}

TEST_CASE("wrapping keeps every word") {
  const std::vector<std::string> lines{"one two three", "four"};
  CHECK(wrap(lines, 10) == std::vector<std::string>{"one two", "three", "four"});
}

}  // namespace profrt::writing

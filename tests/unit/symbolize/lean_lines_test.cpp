#include <doctest/doctest.h>

#include "symbolize/lean/ilean.h"
#include "tests/unit/symbolize/workshop.h"

using namespace profrt::symbolize;

TEST_CASE("an .ilean file gives the lines of names, up to any damage") {
  CHECK(parse_ilean(R"({"version":5,"decls":{"f":[1,0,9,9,3,4,3,5]},"references":{"g":[1,2,3,4,5]}})") ==
        DeclarationLines{{"f", 4}});
  CHECK(parse_ilean(R"({"decls":{"f":[1,0,9,9,3],"g":[1,0,9,9,-3,7],"h":[1,)") == DeclarationLines{{"f", 4}});
  CHECK(parse_ilean(std::string(1000000, '[')).empty());
  CHECK(parse_ilean("").empty());
}

TEST_CASE_FIXTURE(Workshop, "a Lean function takes the line of its declaration") {
  std::string source = "int main(void) { return 0; }\n";
  for (const char* const symbol :
       {"lean_dec_ref_cold", "lp_app_A_run___lam__0", "lp_app_List_map___at___00A_run_spec__0", "lp_app_A_gone",
        "initialize_app_Dir_A", "l_foo", "l_id", "initialize_Init"}) {
    source += "void " + std::string(symbol) + "(void) {}\n";
  }
  write("program.c", source + "void cold(void) __asm__(\"lp_app_A_run___lam__0.cold\");\nvoid cold(void) {}\n");
  write("Dir/A.lean", "");
  write(".lake/build/lib/lean/Dir/A.ilean", R"({"decls":{"A.run":[0,0,0,0,6,0,0,0]}})");
  write("tool chain/lib/lean/Init.ilean", R"({"decls":{"id":[0,0,0,0,41,0,0,0]}})");
  write(".lake/build/bin/app.rsp", "\"-L\"\n\"" + folder.native() + "/tool chain/lib/lean\"\n");
  run("gcc -g program.c -o .lake/build/bin/app");
  const auto frame_of = [&](const char* symbol) {
    return resolve(identify(".lake/build/bin/app"), {address_of(".lake/build/bin/app", symbol)})[0][0];
  };

  for (const char* const symbol :
       {"lp_app_A_run___lam__0", "lp_app_A_run___lam__0.cold", "lp_app_List_map___at___00A_run_spec__0"}) {
    CHECK(frame_of(symbol).file == folder / "Dir/A.lean");
    CHECK(frame_of(symbol).line == 7);
  }
  CHECK(frame_of("l_id").name == "id");
  CHECK(frame_of("l_id").file == "Init.lean");
  CHECK(frame_of("l_id").line == 42);
  CHECK(frame_of("lp_app_A_gone").name == "A.gone");
  CHECK(frame_of("lp_app_A_gone").file.ends_with("program.c"));
  CHECK(frame_of("l_foo").name == "l_foo");
}

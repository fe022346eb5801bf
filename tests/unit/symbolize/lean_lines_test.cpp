#include <doctest/doctest.h>
#include <fmt/format.h>

#include "symbolize/lean/ilean.h"
#include "tests/unit/symbolize/binary_fixture.h"

using namespace profrt::symbolize;

namespace {

/// A program at `.lake/build/bin/app` that has Lean's runtime and these functions, in this order.
class LeanProgram : public BinaryFixture {
 public:
  void build(std::initializer_list<const char*> symbols) const {
    std::string source = "int main(void) { return 0; }\nvoid lean_dec_ref_cold(void) {}\n";
    int count = 0;
    for (const char* const symbol : symbols) {
      source += fmt::format("void f{0}(void) __asm__(\"{1}\");\nvoid f{0}(void) {{}}\n", ++count, symbol);
    }
    write("program.c", source);
    run(fmt::format("mkdir -p .lake/build/bin && gcc -g program.c -o {}", program));
  }

  SourceFrame frame_of(const char* symbol) { return resolve(identify(program), {address_of(program, symbol)})[0][0]; }

  /// `NAME FILE:LINE`, with the file's path from the project's folder.
  std::string describe(const char* symbol) {
    const SourceFrame frame = frame_of(symbol);
    const std::string file = std::filesystem::path(frame.file).lexically_proximate(folder);
    return fmt::format("{} {}:{}", frame.name, file, frame.line);
  }

 private:
  static constexpr const char* program = ".lake/build/bin/app";
};

/// As Lean writes it up to 4.26.
constexpr const char* references_alone = R"({"version":4,"references":{
  "{\"c\":{\"n\":\"Nat\",\"m\":\"Init.Prelude\"}}":
    {"usages":[[1,2,1,5],[20,9,20,12,"instFoo",19,0,22,7,20,0,20,8]],"definition":null},
  "{\"c\":{\"n\":\"collatz.go\",\"m\":\"Main\"}}":{"usages":[],"definition":[8,2,8,4,"collatz",5,0,9,9,6,4,6,11]},
  "{\"f\":{\"m\":\"Main\",\"i\":\"x\"}}":{"usages":[],"definition":[30,2,30,4]},
  "{\"c\":{\"n\":\"collatz\",\"m\":\"Main\"}}":{"usages":[],"definition":[6,4,6,11]}},"module":"Main"})";

}  // namespace

TEST_CASE("an .ilean file gives the lines of names, up to any damage") {
  const Ilean whole = parse_ilean(R"({"version":5,"decls":{"f":[1,0,9,9,3,4,3,5]},"references":{"g":[1,2,3,4,5]}})");
  CHECK(whole.lines == DeclarationLines{{"f", 4}});
  CHECK(whole.is_whole);
  const Ilean damaged = parse_ilean(R"({"decls":{"f":[1,0,9,9,3],"g":[1,0,9,9,-3,7],"h":[1,)");
  CHECK(damaged.lines == DeclarationLines{{"f", 4}});
  CHECK_FALSE(damaged.is_whole);
  CHECK(parse_ilean(std::string(1000000, '[')).lines.empty());
  CHECK(parse_ilean("").lines.empty());
  CHECK(parse_ilean(R"({"references":{"[":{"definition":[1]},"{\"c\":{\"n\":3}}":{"definition":[1]}}})").lines.empty());
}

TEST_CASE("an .ilean file with no decls gives the lines of its definitions, and of what its references are in") {
  CHECK(parse_ilean(references_alone).lines == DeclarationLines{{"collatz", 7}, {"collatz.go", 9}, {"instFoo", 21}});
}

TEST_CASE_FIXTURE(LeanProgram, "a Lean function takes the line of its declaration") {
  build({"lp_app_A_run___lam__0", "lp_app_List_map___at___00A_run_spec__0", "lp_app_A_gone", "lp_app_generated",
         "initialize_app_Dir_A", "l_foo", "lp_solve_run", "l_id", "initialize_Init", "lp_app_A_run___lam__0.cold"});
  write("Dir/A.lean", "");
  write(".lake/build/lib/lean/Dir/A.ilean", R"({"decls":{"A.run":[0,0,0,0,6,0,0,0]}})");
  write("tool chain/lib/lean/Init.ilean", R"({"decls":{"id":[0,0,0,0,41,0,0,0]}})");
  write(".lake/build/bin/app.rsp", "\"-L\"\n\"" + folder.native() + "/tool chain/lib/lean\"\n");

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
  CHECK(frame_of("lp_app_generated").name == "generated");
  CHECK(frame_of("l_foo").name == "l_foo");
  CHECK(frame_of("lp_solve_run").name == "lp_solve_run");
}

TEST_CASE_FIXTURE(LeanProgram, "a project of Lean 4.15 has names and lines") {
  build({"initialize_Lost", "l_unread", "l_collatz", "l_collatz___lambda__1", "initialize_Main", "l_damaged",
         "initialize_Cut", "initialize_Last", "l_foo", "initialize_Init"});
  write("Main.lean", "");
  write(".lake/build/lib/Main.ilean", references_alone);
  write(".lake/build/lib/Cut.ilean", R"({"version":4,"references":{)");
  write(".lake/build/lib/Last.ilean", R"({"version":4,"references":{}})");
  CHECK(describe("l_collatz") == "collatz Main.lean:7");
  CHECK(describe("l_collatz___lambda__1") == "collatz._lambda_1 Main.lean:7");
  CHECK(frame_of("l_unread").name == "unread");
  CHECK(frame_of("l_damaged").name == "damaged");
  CHECK(frame_of("l_foo").name == "l_foo");
}

TEST_CASE_FIXTURE(LeanProgram,
                  "a specialization takes the line of the user's function that it copies, or of its site") {
  const char* const own = "lp_app_tick___at___00run_spec__0___lam__0";
  const char* const loop_in_own = "lp_app_List_forIn___at___00tick___at___00run_spec__0_spec__1";
  const char* const own_in_own = "lp_app___private_Lib_0__step___at___00tick___at___00run_spec__0_spec__2";
  const char* const older_scheme = "l_tick___at_run___spec__1";
  const char* const required_by_path = "lp_app_near___at___00run_spec__3";
  const char* const fetched = "lp_app_far___at___00run_spec__4";
  build({own, loop_in_own, own_in_own, older_scheme, required_by_path, fetched, "initialize_app_Main",
         "initialize_app_Lib", "initialize_near_Near", "initialize_far_Far"});
  for (const char* const source : {"Main.lean", "Lib.lean", "near/Near.lean"}) write(source, "");
  write("lake-manifest.json", R"({"packages":[{"type":"git"},{"type":"path","dir":"./near"}]})");
  write(".lake/build/lib/lean/Main.ilean", R"({"decls":{"run":[0,0,0,0,55]}})");
  write(".lake/build/lib/lean/Lib.ilean", R"({"decls":{"tick":[0,0,0,0,44],"_private.Lib.0.step":[0,0,0,0,9]}})");
  write("near/.lake/build/lib/lean/Near.ilean", R"({"decls":{"near":[0,0,0,0,2]}})");
  write(".lake/packages/far/.lake/build/lib/lean/Far.ilean", R"({"decls":{"far":[0,0,0,0,3]}})");
  CHECK(describe(own) == "tick._lam_0 [at run #0] Lib.lean:45");
  CHECK(describe(loop_in_own) == "List.forIn [at run #0.1] Lib.lean:45");
  CHECK(describe(own_in_own) == "step [at run #0.2] Lib.lean:10");
  CHECK(describe(older_scheme) == "tick [at run #1] Lib.lean:45");
  CHECK(describe(required_by_path) == "near [at run #3] near/Near.lean:3");
  CHECK(describe(fetched) == "far [at run #4] Main.lean:56");
}

#include <doctest/doctest.h>

#include "integrations/cargo/cargo_line.h"
#include "integrations/cargo/rustc_wrapper.h"
#include "integrations/launch/failure.h"

namespace profrt::cargo {
namespace {

using Product = RustcCall::Product;

/// In the forms of several releases of cargo, with options that none has yet.
constexpr const char* help = R"(Run a binary

Usage: cargo run [OPTIONS] [ARGS]...

Options:
  -v, --verbose...               Use verbose output (-vv very verbose)
  -q, --quiet                    Do not print <anything>
      --config <KEY=VALUE|PATH>  Override a value
  -Z <FLAG>                      Unstable flags, see
                                 --no-report <X> for details
  -h, --help                     Print help
  -p, --package [<SPEC>]  Package to run
    -j, --jobs <N>...     Number of jobs
  -r, --release           Optimize
      --profile <PROFILE-NAME>
          Build with that profile
      --timings[=<FMTS>]  Time the build
  -w, --window <WIDTH>    Of a later release
      --out               Of a later release too
)";

CargoLine read(const std::string& subcommand, const std::string& arguments) {
  const Grammar ours = {{"-o", Takes::value},
                        {"--out", Takes::value},
                        {"--mode", Takes::value},
                        {"--no-report", Takes::nothing},
                        {"-h", Takes::nothing}};
  return read_line(subcommand, launch::split(arguments, " "), grammar_from_help(help), ours);
}

/// The profile, our words and cargo's.
std::string sorted(const std::string& subcommand, const std::string& arguments) {
  const CargoLine line = read(subcommand, arguments);
  return line.profile + "|" + launch::join(line.ours, " ") + "|" + launch::join(line.cargos, " ");
}

std::string line_for(const std::string& subcommand, const std::string& arguments) {
  return launch::join(cargo_arguments(read(subcommand, arguments), false), " ");
}

RustcCall call(const std::string& line) { return understand_rustc_call(launch::split(line, " ")); }

TEST_CASE("our Cargo profile inherits from the one that the user asked for") {
  CHECK(line_for("run", "-p app") == R"(run --profile profrt --config profile.profrt.inherits="release" -p app)");
  CHECK(line_for("bench", "") == R"(bench --profile profrt --config profile.profrt.inherits="bench")");
  CHECK(line_for("test", "-r") == R"(test --profile profrt --config profile.profrt.inherits="release")");
  CHECK(line_for("run", "--profile dev") == line_for("run", "--profile=dev"));
  CHECK(line_for("run", "--profile dev") == R"(run --profile profrt --config profile.profrt.inherits="dev")");
  CHECK(line_for("run", "--profile profrt") == "run --profile profrt");
}

TEST_CASE("cargo's help says which options take the next word") {
  const Grammar grammar = grammar_from_help(help);
  for (const char* name : {"-v", "--verbose", "--quiet", "--timings"}) CHECK(grammar.at(name) == Takes::nothing);
  for (const char* name : {"--config", "-Z", "-j", "--jobs", "--profile"}) CHECK(grammar.at(name) == Takes::value);
  CHECK(grammar.at("-p") == Takes::optional_value);
  CHECK_FALSE(grammar.contains("--no-report"));
}

TEST_CASE("options end at two dashes, or at a program's first argument") {
  CHECK(sorted("run", "-- --profile x -r -o y") == "release||-- --profile x -r -o y");
  CHECK(sorted("run", "-o a in.txt -o b -r -- --mode c") == "release|-o a|in.txt -o b -r -- --mode c");
  CHECK(sorted("run", "- -h") == "release||- -h");
  CHECK(sorted("run", "--timings in.txt --no-report") == "release||--timings in.txt --no-report");
  CHECK(sorted("test", "name -r --mode=wall -- -o b") == "release|--mode=wall|name -- -o b");
}

TEST_CASE("an option's value is neither an option nor an argument") {
  CHECK(sorted("run", "-j -1 --window 3 --no-report") == "release|--no-report|-j -1 --window 3");
  CHECK(sorted("run", "-p app --mode wall") == "release|--mode wall|-p app");
  CHECK(sorted("run", "-p --mode wall") == "release|--mode wall|-p");
  CHECK(sorted("test", "-o -r") == "test|-o -r|");
}

TEST_CASE("a cluster ends with the first letter that takes a value") {
  CHECK(sorted("test", "-qrvv") == "release||-q -v -v");
  CHECK(sorted("test", "-qpro") == "test||-q -pro");
  CHECK(sorted("run", "-rw 3 -qo dir -p=r") == "release|-o dir|-w 3 -q -p=r");
  CHECK(sorted("run", "-ro=dir -h") == "release|-o dir -h|");
}

TEST_CASE("cargo gets what it may come to know, and what it will refuse") {
  CHECK(sorted("run", "--out --new -xr -r=1 -q-") == "release||--out --new -xr -r=1 -q-");
}

TEST_CASE("the options that configure cargo are known apart") {
  CHECK(read("run", "--config a=1 -q -Zb --config=c in --config d").configuration ==
        launch::Words{"--config", "a=1", "-Zb", "--config=c"});
}

TEST_CASE("a profile's name cannot be missing, hold TOML or contradict another") {
  CHECK_THROWS_AS(line_for("run", "--profile"), launch::Failure);
  CHECK_THROWS_AS(line_for("run", "--profile a\"b"), launch::Failure);
  CHECK_THROWS_AS(line_for("run", "-r --profile dev"), launch::Failure);
  CHECK(line_for("run", "-r --profile release") == line_for("run", ""));
}

TEST_CASE("only what cargo will run for the user is an executable") {
  const std::string start = "rustc --emit=dep-info,link --crate-name ";
  CHECK(call(start + "app --crate-type bin").product == Product::executable);
  CHECK(call(start + "app --test").product == Product::executable);
  CHECK(call(start + "bench_without_harness --cfg test").product == Product::executable);
  CHECK(call(start + "app --crate-type lib --crate-type cdylib").product == Product::library);
  CHECK(call(start + "build_script_build --crate-type bin").product == Product::build_time_code);
  CHECK(call(start + "macros --crate-type proc-macro").product == Product::build_time_code);
  CHECK(call("rustc - --crate-name ___ --print=file-names --crate-type bin").product == Product::build_time_code);
}

TEST_CASE("the dependency file is named as rustc names it") {
  CHECK(call("rustc --crate-name app --emit=dep-info -C extra-filename=-12ab --out-dir /t").dependency_file ==
        "/t/app-12ab.d");
}

}  // namespace
}  // namespace profrt::cargo

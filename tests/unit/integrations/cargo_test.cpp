#include <doctest/doctest.h>

#include "integrations/cargo/cargo_line.h"
#include "integrations/cargo/rustc_wrapper.h"
#include "integrations/launch/failure.h"

namespace profrt::cargo {
namespace {

using Product = RustcCall::Product;

std::string line_for(const std::string& subcommand, const std::string& arguments) {
  return launch::join(cargo_arguments(subcommand, launch::split(arguments, " ")), " ");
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

TEST_CASE("the program's own arguments are not taken for cargo's") {
  CHECK(line_for("run", "-- --profile x -r").ends_with(R"("release" -- --profile x -r)"));
}

TEST_CASE("a profile's name cannot be missing or hold TOML") {
  CHECK_THROWS_AS(line_for("run", "--profile"), launch::Failure);
  CHECK_THROWS_AS(line_for("run", "--profile a\"b"), launch::Failure);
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

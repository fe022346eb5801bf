#include "integrations/command/lake_trace.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "integrations/command/lake_recipe.h"

namespace profrt::command {
namespace {

namespace fs = std::filesystem;
using launch::Words;

/// A folder whose name would be several words, and a flag among them.
class Project {
 public:
  Project() {
    std::string pattern = (fs::temp_directory_path() / "my -  project XXXXXX").string();
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    folder_ = pattern;
  }
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;
  ~Project() { remove_all(folder_); }

  [[nodiscard]] std::string path(const char* name) const { return (folder_ / name).string(); }

  [[nodiscard]] std::string file(const char* name, const std::string& text = "") const {
    create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text;
    return path(name);
  }

  [[nodiscard]] Recipe recipe(const std::vector<Words>& commands) const {
    return find_recipe(path("build/bin/app"), commands, {{path("build")}, {path("cache")}});
  }

 private:
  fs::path folder_;
};

TEST_CASE_FIXTURE(Project, "a logged command is split although its paths and values have spaces") {
  const std::string header = file("my lean/a b.h");
  const Words compile = {file("my lean/clang"),
                         "-c",
                         "-o",
                         file("ir/My Main.c.o.export"),
                         path("ir/gone.c"),
                         fmt::format("-I{}", path("my lean")),
                         "-DX=e  f",
                         "-D",
                         "Y=g h",
                         "-include",
                         header,
                         "-O3"};
  const Words link = {"cc", "-o",  file("app"),           compile[3], fmt::format("@{}", file("app.rsp")),
                      "-z", "now", "-Wl,-rpath," + header};
  const std::string log = fmt::format(
      "Replayed Main\ntrace: .> LEAN_PATH=x lean Main.lean -o Main.olean\ntrace: .> {}\ninfo: cc -o x\ntrace: .> {}\n",
      launch::join(compile, " "), launch::join(link, " "));
  CHECK(logged_commands(log) == std::vector{compile, link});
}

TEST_CASE_FIXTURE(Project, "a recipe has the modules' commands, and leaves other objects as they are") {
  const std::string app = file("build/bin/app");
  const std::string object = file("build/ir/Main.c.o.export", "main");
  const Words compile = {"cc", "-c", "-o", object, file("cache/12.c"), "-O3"};
  const std::string foreign = file("build/ffi.c.o", "ffi!");

  SUBCASE("on the command line") {
    const Recipe found = recipe({compile, {"ld", "-o", app, object, foreign, "-lm"}});
    CHECK(found.unexplained.empty());
    CHECK(found.linker == "ld");
    CHECK(found.link_arguments == Words{object, foreign, "-lm"});
    REQUIRE(found.modules.size() == 1);
    CHECK(found.modules.at(object).source == compile[4]);
    CHECK(found.modules.at(object).flags == Words{"-O3"});
  }
  SUBCASE("from the cache, in a response file") {
    const Words cached = {file("cache/34.o", "ffi!"), file("cache/56.o", "main")};
    const Recipe found =
        recipe({compile, {"ld", "-o", app, fmt::format("@{}", file("app.rsp", format_response_file(cached)))}});
    CHECK(found.unexplained.empty());
    REQUIRE(found.modules.size() == 1);
    CHECK(found.modules.at(cached[1]).object == object);
  }
}

TEST_CASE_FIXTURE(Project, "an output is unexplained if its command is missing, or is not about the files here") {
  using Outputs = std::set<fs::path>;
  const std::string app = file("build/bin/app");
  const std::string object = file("build/ir/Main.c.o.export", "main");
  const Words link = {"cc", "-o", app, object};
  CHECK(recipe({}).unexplained == Outputs{app});
  CHECK(recipe({{"cc", "-o", file("elsewhere/app"), object}}).unexplained == Outputs{app});
  CHECK(recipe({{"cc", "-o", app, fmt::format("@{}", path("gone.rsp"))}}).unexplained == Outputs{app});
  CHECK(recipe({{"cc", "-o", app, path("gone.a")}}).unexplained == Outputs{app});
  CHECK(recipe({{"cc", "-o", app, file("cache/12.o", "else")}}).unexplained == Outputs{app});
  CHECK(recipe({link}).unexplained == Outputs{object});
  CHECK(recipe({{"cc", "-c", "-o", object, path("gone.c")}, link}).unexplained == Outputs{object});
}

TEST_CASE("a C string in a logged flag stays whole") {
  for (const char* flag : {R"(-DX="a -b")", R"(-DX="a \" -b  /c @d")", R"(-DX='"')", R"(-DX="a")"}) {
    const Words words = {"cc", flag, "-O2", R"(-DY="y")"};
    CHECK(split_logged_command(fmt::format(R"(cc {} -O2 -DY="y")", flag)) == words);
  }
}

TEST_CASE("a response file keeps quotes and backslashes in its words") {
  const Words words = {"a b", "say \"x\"", "back\\slash"};
  CHECK(parse_response_file(format_response_file(words)) == words);
}

}  // namespace
}  // namespace profrt::command

#include "symbolize/lean/library_roots.h"

#include <nlohmann/json.hpp>

#include "symbolize/demanglers/characters.h"
#include "symbolize/elf/dependencies.h"

namespace profrt::symbolize {
namespace {

namespace fs = std::filesystem;

constexpr auto npos = std::string_view::npos;

/// Lake leaves the link command beside the binary, and it names the toolchain's folder.
Paths linked_folders(const fs::path& binary) {
  constexpr std::string_view tail = "/lib/lean";
  Paths folders;
  for (const char* const extension : {".rsp", ".trace"}) {
    const MappedFile command = map_file(binary.native() + extension).value_or(MappedFile{});
    const std::string_view text = command.bytes.substr(0, 1 << 20);
    for (std::size_t end = 0; (end = text.find(tail, end)) != npos && folders.size() < 64;) {
      end += tail.size();
      if (end < text.size() && std::string_view("\" \n").find(text[end]) == npos) continue;
      const bool is_quoted = end < text.size() && text[end] == '"';
      std::string_view folder = text.substr(0, end);
      folder.remove_prefix(folder.find_last_of(is_quoted ? "\"" : "\" \n") + 1);
      consume(folder, "-L");
      if (folder.starts_with('/')) folders.emplace_back(folder);
    }
  }
  return folders;
}

/// elan keeps `leanprover/lean4:v4.20.0` in `toolchains/leanprover--lean4---v4.20.0`.
fs::path elan_toolchain(const fs::path& package) {
  const MappedFile file = map_file(package / "lean-toolchain").value_or(MappedFile{});
  std::string name(file.bytes.substr(0, std::min<std::size_t>(file.bytes.find_first_of(" \r\n"), 256)));
  replace_all(name, "/", "--");
  replace_all(name, ":", "---");
  const std::string_view home = environment_value("ELAN_HOME");
  return (home.empty() ? fs::path(environment_value("HOME")) / ".elan" : home) / "toolchains" / name;
}

/// The package in `folder`, and those that it requires: fetched ones, and the manifest's by path.
Paths workspace_packages(const fs::path& folder) {
  Paths packages = entries_of(folder / ".lake/packages");
  packages.insert(packages.begin(), folder);
  const MappedFile file = map_file(folder / "lake-manifest.json").value_or(MappedFile{});
  const auto manifest = nlohmann::json::parse(file.bytes, nullptr, false);
  if (!manifest.contains("packages")) return packages;
  for (const nlohmann::json& entry : manifest["packages"]) {
    if (entry.contains("dir") && entry["dir"].is_string()) packages.push_back(folder / entry["dir"].get<std::string>());
  }
  return packages;
}

}  // namespace

Paths lake_library_roots(const fs::path& folder) {
  Paths roots;
  // The second is where older releases of Lake put them.
  for (const fs::path& package : workspace_packages(folder))
    roots.insert(roots.end(), {package / ".lake/build/lib/lean", package / ".lake/build/lib"});
  return roots;
}

Paths find_lean_library_roots(const ElfFile& binary, const fs::path& recorded, const Sysroot& sysroot) {
  Paths roots;
  const auto add = [&](const fs::path& folder) {
    std::error_code error;
    const fs::path real = sysroot.real_path(folder);
    if (exists(real, error) && std::ranges::count(roots, real) == 0) roots.push_back(real);
  };
  const fs::path loaded_from = sysroot.find(recorded.parent_path()) / recorded.filename();
  // PREFIX/bin/program, PREFIX/lib/library and PREFIX/lib/lean/library all go with PREFIX/lib/lean.
  const fs::path folder = loaded_from.parent_path();
  add(folder.filename() == "lean" ? folder : folder.parent_path() / "lib/lean");

  fs::path lake = folder;
  while (lake.has_relative_path() && lake.filename() != ".lake") lake = lake.parent_path();
  if (lake.has_relative_path()) std::ranges::for_each(lake_library_roots(lake.parent_path()), add);
  for (const fs::path& linked : linked_folders(loaded_from)) add(sysroot.find(linked));
  for (const std::int64_t tag : {DT_RPATH, DT_RUNPATH}) {
    for (const fs::path& libraries : library_folders(binary, tag, sysroot)) {
      add(libraries.filename() == "lean" ? libraries : libraries / "lean");
    }
  }
  if (lake.has_relative_path()) add(elan_toolchain(lake.parent_path()) / "lib/lean");
  for (const fs::path& listed : split_search_path(environment_value("LEAN_PATH"))) add(listed);
  for (const fs::path& prefix : split_search_path(environment_value("LEAN_SYSROOT"))) add(prefix / "lib/lean");
  return roots;
}

bool is_users_library_root(const fs::path& root) {
  return root.native().find("/.lake/packages/") == npos && !is_regular(root / "Init.ilean");
}

fs::path find_lean_source(const fs::path& root, const fs::path& module) {
  // PREFIX/lib/lean or PREFIX/lib, where a package's prefix is .lake/build.
  const fs::path prefix = root / (root.filename() == "lib" ? ".." : "../..");
  for (const char* const sources : {"src/lean", "src/lean/lake", "../..", "../../src"}) {
    fs::path path = (prefix / sources / module).lexically_normal();
    if (is_regular(path)) return path;
  }
  return module;
}

fs::path find_generated_c(const fs::path& root, const fs::path& module) {
  const fs::path path = (root / (root.filename() == "lib" ? "../ir" : "../../ir") / module).lexically_normal();
  return is_regular(path) ? path : "";
}

}  // namespace profrt::symbolize

#include "integrations/launch/preload.h"

#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <functional>

#include "integrations/launch/failure.h"
#include "integrations/launch/target.h"

namespace profrt::launch {
namespace {

namespace fs = std::filesystem;

constexpr const char* runtime_library = "libprofrt-preload.so";
constexpr const char* heap_library = "libprofrt-heap-preload.so";

/// The loader splits LD_PRELOAD at spaces and colons, expands `$`, and knows no quoting.
bool loader_can_read(const fs::path& path) { return path.string().find_first_of(" :$") == std::string::npos; }

/// A folder that no other user can write to, since code is loaded through it.
fs::path own_temporary_folder() {
  const fs::path chosen = variable("TMPDIR");
  const fs::path parent = chosen.is_absolute() && loader_can_read(chosen) ? chosen : "/tmp";
  fs::path folder = parent / fmt::format("profrt-{}", geteuid());
  mkdir(folder.c_str(), 0755);
  struct stat status = {};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw Failure(fmt::format(
        "LD_PRELOAD cannot hold the path that profrt is installed at, and {} is not a folder of yours alone to link to "
        "it from. Set TMPDIR, or move profrt to a path with no space, colon or dollar sign.",
        folder.string()));
  }
  return folder;
}

/// Another name for `folder`. The link stays, because children may outlive this process and the profile names it.
fs::path plain_alias(const fs::path& folder) {
  fs::path link = own_temporary_folder() / fmt::format("{:016x}", std::hash<std::string>{}(folder.string()));
  std::error_code error;
  create_directory_symlink(folder, link, error);
  if (error && error != std::errc::file_exists) throw fs::filesystem_error("cannot make a link", link, error);
  return link;
}

/// Whether the command's processes may use both C libraries, and this tree can give each its own runtime.
bool needs_choice_by_loader(const Installation& installation) {
  const fs::path links = installation.prefix / "lib/profrt";
  const auto* const platform = reinterpret_cast<const char*>(getauxval(AT_PLATFORM));
  if (platform == nullptr || !exists(links / platform)) return false;
  const std::string target = own_target();
  const std::string musl_loader = fmt::format("/lib/ld-musl-{}.so.1", target.substr(0, target.find('-')));
  return installation.other_target.empty() ? fs::exists(musl_loader) : exists(links / "$PLATFORM");
}

/// Where LD_PRELOAD is to find the installation's libraries. cmake/preload-links.cmake explains the variable.
fs::path preload_folder(const Installation& installation) {
  const bool is_chosen = needs_choice_by_loader(installation);
  fs::path folder = is_chosen ? installation.prefix / "lib" : installation.lib();
  if (!loader_can_read(folder)) folder = plain_alias(folder);
  return is_chosen ? folder / "profrt/$PLATFORM" : folder;
}

}  // namespace

std::string preload_list(const std::string& library, const std::string& users_list) {
  Words list = {library};
  for (const std::string& entry : split(users_list, " :")) {
    const fs::path name = fs::path(entry).filename();
    if (name != runtime_library && name != heap_library) list.push_back(entry);
  }
  return join(list, ":");
}

Variables preload_variables(const Installation& installation, const RunOptions& options, const std::string& companion) {
  const fs::path folder = preload_folder(installation);
  const auto path_of = [&](const std::string& name) {
    return (folder / installation.require(installation.lib() / name).filename()).string();
  };
  std::string list =
      preload_list(path_of(options.modes.has_heap() ? heap_library : runtime_library), variable("LD_PRELOAD"));
  if (!companion.empty()) list += ':' + path_of(companion);

  // AddressSanitizer refuses to start unless it is the first library loaded.
  std::string asan_options = variable("ASAN_OPTIONS");
  asan_options += asan_options.empty() ? "verify_asan_link_order=0" : ":verify_asan_link_order=0";

  return {{"LD_PRELOAD", list}, {"ASAN_OPTIONS", asan_options}};
}

}  // namespace profrt::launch

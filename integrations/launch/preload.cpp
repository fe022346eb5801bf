#include "integrations/launch/preload.h"

#include <sys/stat.h>
#include <unistd.h>

#include <functional>

#include "integrations/launch/failure.h"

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

/// Another name for `library`. The link stays, because children may outlive this process and the profile names it.
fs::path plain_alias(const fs::path& library) {
  const fs::path target = library.parent_path();
  const fs::path link = own_temporary_folder() / fmt::format("{:016x}", std::hash<std::string>{}(target.string()));
  std::error_code error;
  create_directory_symlink(target, link, error);
  if (error && error != std::errc::file_exists) throw fs::filesystem_error("cannot make a link", link, error);
  return link / library.filename();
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
  fs::path library =
      installation.require(installation.lib() / (options.modes.has_heap() ? heap_library : runtime_library));
  if (!loader_can_read(library)) library = plain_alias(library);
  std::string list = preload_list(library.string(), variable("LD_PRELOAD"));
  if (!companion.empty())
    list += ':' + (library.parent_path() / installation.require(installation.lib() / companion).filename()).string();

  // AddressSanitizer refuses to start unless it is the first library loaded.
  std::string asan_options = variable("ASAN_OPTIONS");
  asan_options += asan_options.empty() ? "verify_asan_link_order=0" : ":verify_asan_link_order=0";

  return {{"LD_PRELOAD", list}, {"ASAN_OPTIONS", asan_options}};
}

}  // namespace profrt::launch

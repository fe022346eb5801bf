#include "integrations/attach/staging_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "integrations/launch/descriptor.h"
#include "integrations/launch/failure.h"

namespace profrt::attach {
namespace {

namespace fs = std::filesystem;

constexpr int folder_flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

fs::path root_of(std::uint32_t pid) { return fmt::format("/proc/{}/root", pid); }
fs::path path_of(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

uid_t effective_user(std::uint32_t pid) {
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("Uid:")) return std::stoul(line.substr(line.find('\t', 5)));
  }
  return geteuid();
}

}  // namespace

bool sees_folder(std::uint32_t pid, const fs::path& folder) {
  std::error_code error;
  return equivalent(root_of(pid) / folder.relative_path(), folder, error);
}

StagingFolder::StagingFolder(std::uint32_t pid, fs::path destination)
    : destination_(std::move(destination)), parent_(open((root_of(pid) / "tmp").c_str(), folder_flags)) {
  std::string made = path_of(parent_) / "profrt-XXXXXX";
  if (parent_ >= 0 && mkdtemp(made.data()) != nullptr) folder_ = open(made.c_str(), folder_flags);
  if (folder_ < 0) {
    const std::string cause = std::strerror(errno);
    close(parent_);
    throw launch::Failure(fmt::format(
        "process {} can write neither to {} nor to its own /tmp: {}. Give -o a folder that it can write to.", pid,
        destination_.string(), cause));
  }
  name_ = fs::path(made).filename();
  // Root's children may give up root.
  const uid_t user = effective_user(pid);
  if (user == 0 ? fchmod(folder_, 01733) != 0 : fchown(folder_, user, -1) != 0)
    launch::note(fmt::format("cannot give {} to process {}: {}.", path().string(), pid, std::strerror(errno)));
}

bool StagingFolder::move_out(const fs::path& name) const {
  const launch::Descriptor file(openat(folder_, name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  if (fstat(file.number(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink != 1) return false;
  fs::path target = destination_ / name;
  for (unsigned number = 2; exists(symlink_status(target)); ++number)
    target = destination_ / fmt::format("{}-{}.profrt", name.stem().native(), number);
  // Unlike fs::copy_file, this takes none of the file's permissions along.
  std::ofstream copy(target, std::ios::binary);
  copy << std::ifstream(path_of(file.number()), std::ios::binary).rdbuf() << std::flush;
  return copy && unlinkat(folder_, name.c_str(), 0) == 0;
}

StagingFolder::~StagingFolder() {
  std::error_code error;
  for (fs::directory_iterator entry(path_of(folder_), error), end; entry != end; entry.increment(error)) {
    if (entry->path().extension() == ".profrt") static_cast<void>(move_out(entry->path().filename()));
  }
  if (unlinkat(parent_, name_.c_str(), AT_REMOVEDIR) != 0)
    launch::note(fmt::format("some files could not be moved, and are still in the process's {}.", path().string()));
  close(folder_);
  close(parent_);
}

}  // namespace profrt::attach

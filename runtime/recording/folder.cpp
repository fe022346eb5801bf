#include "runtime/recording/folder.h"

#include "runtime/os/file.h"

namespace profrt::recording {
namespace {

bool is_others_link(const char* path) noexcept {
  struct stat status{};
  return os::syscall(SYS_newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode) &&
         status.st_uid != 0 && status.st_uid != os::syscall(SYS_geteuid);
}

}  // namespace

bool make_folders(std::string_view folder) noexcept {
  base::Path path;
  bool is_open_to_all = false;
  for (std::string_view rest = folder; !rest.empty();) {
    path << base::take_field(rest, '/');
    if ((is_open_to_all || rest.empty() || rest == ".") && is_others_link(path.c_str())) return false;
    os::syscall(SYS_mkdirat, AT_FDCWD, (path << "/").c_str(), 0777);
    const std::optional<struct stat> status = os::status_of(path.c_str());
    is_open_to_all = status && (status->st_mode & S_IWOTH) != 0;
  }
  return true;
}

void append_user_folder(base::Path& folder, std::uint32_t uid) noexcept { folder << "/user-" << uid; }

void make_user_folder(std::string_view folder, std::uint32_t uid) noexcept {
  base::Path path;
  append_user_folder(path << folder, uid);
  // Only what we have just made is given away.
  if (path.overflowed() || os::syscall(SYS_mkdirat, AT_FDCWD, path.c_str(), 0755) != 0) return;
  const os::File made(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (made.is_open()) os::syscall(SYS_fchown, made.descriptor(), uid, -1);
}

}  // namespace profrt::recording

#pragma once

// posix_spawn and execvpe for a static program, where our hooks keep the linker from taking musl's. Leaving those
// unhooked would not do: its child would then run our hook of execve, with only 1 KiB of stack to spare.
//
// These are the host's own calls, so its seccomp filters judge them.

#include <spawn.h>

namespace profrt::libc {

/// As execvpe, but it returns a negative error number. Signal-safe.
[[nodiscard]] long search_and_exec(const char* file, char* const arguments[], char* const environment[]) noexcept;

struct SpawnRequest {
  const char* path;
  const posix_spawn_file_actions_t* actions;
  const posix_spawnattr_t* attributes;
  char* const* arguments;
  char* const* environment;
  bool searches;
};

/// As posix_spawn: it returns 0 or an error number.
[[nodiscard]] int static_spawn(pid_t* child, const SpawnRequest& request) noexcept;

}  // namespace profrt::libc

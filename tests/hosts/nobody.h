#pragma once

#include "tests/hosts/host.h"

#include <grp.h>

/// Gives up root for good. Any other user has nothing to give up, and makes the same calls with its own ids.
static inline void become_nobody(void) {
  const int is_root = geteuid() == 0;
  if (is_root) CHECK(setgroups(0, NULL) == 0);
  CHECK(setgid(is_root ? 65534 : getgid()) == 0 && setuid(is_root ? 65534 : getuid()) == 0);
}

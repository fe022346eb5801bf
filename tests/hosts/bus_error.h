#pragma once

#include "tests/hosts/host.h"

/// A page of a file that has no such page, so that reading it raises SIGBUS.
static inline volatile char* page_past_the_end(void) {
  char* const page = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
  CHECK(page != MAP_FAILED);
  return page;
}

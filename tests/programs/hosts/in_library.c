// The library that rounds.c loads.

#include "tests/hosts/host.h"

void in_library(void) {
  void* volatile block = malloc(100000);
  spin(50000);
  free(block);
}

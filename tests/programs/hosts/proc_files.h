#pragma once

#include "tests/hosts/host.h"

/// The number after the first line that starts so, or if `counts`, how many lines do.
static inline long read_from(const char* path, const char* start, int counts) {
  FILE* file = fopen(path, "r");
  CHECK(file != NULL);
  long result = 0;
  for (char line[4400]; fgets(line, sizeof line, file) != NULL;) {
    if (strncmp(line, start, strlen(start)) == 0) result += counts ? 1 : atol(line + strlen(start));
  }
  fclose(file);
  return result;
}

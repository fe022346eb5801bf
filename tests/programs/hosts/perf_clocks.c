// Forks twelve children in a row. Prints how many perf events are mapped in itself, in the second child, and in the
// last before and after 0.3 s of work.

#include "tests/hosts/host.h"

static void print_clocks(const char* title) {
  FILE* const maps = fopen("/proc/self/maps", "r");
  CHECK(maps != NULL);
  int count = 0;
  for (char line[1024]; fgets(line, sizeof line, maps);) count += strstr(line, "[perf_event]") != NULL;
  fclose(maps);
  dprintf(STDOUT_FILENO, "%s %d\n", title, count);
}

int main(void) {
  pid_t children[12];
  for (int i = 0; i < 12; i++) {
    if ((children[i] = fork()) != 0) continue;
    if (i == 1) print_clocks("second_child");
    if (i == 11) {
      print_clocks("twelfth_child");
      work(0.3);
      print_clocks("when_old");
    }
    _exit(0);
  }
  for (int i = 0; i < 12; i++) expect_success(children[i]);
  print_clocks("parent");
}

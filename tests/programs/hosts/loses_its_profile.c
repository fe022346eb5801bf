// loses_its_profile HOW: allocates and works, has its profile copied and cut short, or renamed, as logrotate would, and
// allocates and works again. Or it fails an exec in between. It prints the CPU seconds of the two parts.

#include "tests/programs/hosts/random_stacks.h"

#include <glob.h>
#include <profrt.h>

static void* volatile blocks[3];

NOINLINE void before(void) {
  profrt_label("tenant", "ann");
  blocks[0] = malloc(3 << 20);
  profrt_label("tenant", NULL);
  blocks[1] = malloc(7 << 20);
  wander(0.2);
}

NOINLINE void after(void) {
  wander(0.3);
  free(blocks[1]);
  blocks[2] = malloc(1 << 20);
  __asm__ volatile("");
}

int main(int count, char** arguments) {
  CHECK(count == 2);
  double before_seconds = -thread_seconds();
  before();
  before_seconds += thread_seconds();
  if (strcmp(arguments[1], "exec") == 0) {
    execl("/absent", "absent", NULL);
  } else {
    glob_t found;
    CHECK(glob("profrt-out/*.profrt", 0, NULL, &found) == 0 && setenv("FILE", found.gl_pathv[0], 1) == 0);
    CHECK(unsetenv("PROFRT") == 0 && system(arguments[1]) == 0);
  }
  const double start = thread_seconds();
  after();
  printf("%f %f\n", before_seconds, thread_seconds() - start);
}

/* Changes its user by each call that the runtime replaces, and checks that another thread changes too. Any user but
 * root is refused, and checks that. */

#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "../embed/burn.h"

static pthread_barrier_t changed;
static uid_t others_ids[3];

static void* report_ids(void* argument) {
  pthread_barrier_wait(&changed);
  CHECK(getresuid(&others_ids[0], &others_ids[1], &others_ids[2]) == 0);
  return argument;
}

static int change(int which) { return which == 0 ? setresuid(11, 0, 13) : which == 1 ? setreuid(0, -1) : setuid(12); }

int main(void) {
  const uid_t expected[3][3] = {{11, 0, 13}, {0, 0, 0}, {12, 12, 12}};
  const int is_root = geteuid() == 0;
  pthread_barrier_init(&changed, NULL, 2);
  for (int which = 0; which < 3; ++which) {
    pthread_t other;
    CHECK(pthread_create(&other, NULL, report_ids, NULL) == 0);
    CHECK(is_root ? change(which) == 0 : change(which) == -1 && errno == EPERM);
    pthread_barrier_wait(&changed);
    pthread_join(other, NULL);
    CHECK(!is_root || memcmp(others_ids, expected[which], sizeof others_ids) == 0);
  }
  CHECK(setuid(0) == -1 && errno == EPERM);
  return 0;
}

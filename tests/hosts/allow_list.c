// Confines all its threads to a short list of system calls on pain of death, while some are busy, and then shortens
// the list. Nearly all its work comes after that.

#include "tests/hosts/seccomp.h"

#include <stdatomic.h>

static atomic_int started, is_confined;

NOINLINE void hot_allow_list(void) {
  void* volatile block = malloc(1 << 20);
  work(WORK_SECONDS / 4);
  free(block);
}

static void* worker(void* unused) {
  free(strdup("makes this thread's arena"));
  for (started++; !is_confined;) spin(100);
  hot_allow_list();
  return unused;
}

int main(void) {
  const pthread_t threads[] = {start_thread(worker, NULL), start_thread(worker, NULL)};
  while (started < 2) usleep(100);
  ALLOW_ONLY(FOR_ALL_THREADS, SECCOMP_RET_KILL_PROCESS, HOSTS_CALLS, SAMPLING_CALLS, SYS_mprotect, SYS_prctl,
             SYS_getpid, SYS_gettid);
  is_confined = 1;
  hot_allow_list();
  for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
  ALLOW_ONLY(BY_PRCTL, SECCOMP_RET_TRAP, HOSTS_CALLS, SAMPLING_CALLS);
  hot_allow_list();
  write_ok();
}

// Two threads work while 120 forked children each work for 5 ms and _exit. Prints the CPU time of both kinds of work.

#include "tests/hosts/host.h"

#include <stdatomic.h>

enum { THREADS = 2, CHILDREN = 120, AT_ONCE = 4 };

static struct Spent {
  atomic_long in_parent_ns, in_child_ns;
}* spent;

ALWAYS_INLINE void work_and_add(double seconds, atomic_long* sum_ns) {
  const double start = thread_seconds();
  work(seconds);
  *sum_ns += (long)((thread_seconds() - start) * 1e9);
}

NOINLINE void* in_parent(void* unused) {
  work_and_add(0.2, &spent->in_parent_ns);
  return unused;
}

__attribute__((noinline, noreturn)) void in_child(void) {
  work_and_add(5e-3, &spent->in_child_ns);
  _exit(0);
}

int main(void) {
  spent = mmap(NULL, sizeof *spent, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(spent != MAP_FAILED);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) threads[i] = start_thread(in_parent, NULL);
  for (int started = 0; started < CHILDREN; started += AT_ONCE) {
    pid_t children[AT_ONCE];
    for (int i = 0; i < AT_ONCE; i++) {
      if ((children[i] = fork()) == 0) in_child();
    }
    for (int i = 0; i < AT_ONCE; i++) expect_success(children[i]);
  }
  for (int i = 0; i < THREADS; i++) join_thread(threads[i]);
  printf("in_parent %f\nin_child %f\n", spent->in_parent_ns * 1e-9, spent->in_child_ns * 1e-9);
}

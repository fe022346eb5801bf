// Shuts itself into its folder and gives up root while another thread is busy, and then starts one more.

#include "tests/hosts/nobody.h"

NOINLINE void* hot_drop_privileges(void* unused) {
  work(WORK_SECONDS / 2);
  return unused;
}

int main(void) {
  const pthread_t earlier = start_thread(hot_drop_privileges, NULL);
  if (geteuid() == 0) CHECK(chroot(".") == 0);
  become_nobody();
  join_thread(start_thread(hot_drop_privileges, NULL));
  join_thread(earlier);
  say_ok();
}

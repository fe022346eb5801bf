// Becomes a daemon: forks twice, leaves its session and its folder, closes all but stdout, and only then works.
// Right result: the file that takes the place of stderr stays empty.

#include "tests/hosts/host.h"

#include <fcntl.h>
#include <sys/stat.h>

NOINLINE void hot_daemonize(double seconds) { work(seconds); }

int main(void) {
  if (fork() != 0) return 0;
  CHECK(setsid() > 0);
  if (fork() != 0) _exit(0);
  umask(0777);
  CHECK(chdir("/") == 0 && close(0) == 0);
  closefrom(2);
  CHECK(open("/dev/null", O_RDONLY) == 0 && memfd_create("log", 0) == 2);
  hot_daemonize(WORK_SECONDS);
  CHECK(lseek(2, 0, SEEK_END) == 0);
  say_ok();
}

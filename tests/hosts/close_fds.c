// Closes all fds >= 3, writes 16 files, works and verifies them; a child verifies them again after exit.
// Right result: exits 0 and stdout, read to EOF, is exactly "ok" (the child adds a line on damage).

#include "tests/hosts/host.h"

#include <sys/stat.h>

enum { FILES = 16, SIZE = 64 };

NOINLINE void hot_close_fds(double seconds) { work(seconds); }

static void verify(const char* when) {
  for (int fd = 3; fd < 3 + FILES; fd++) {
    char got[SIZE], want[SIZE];
    struct stat st;
    memset(want, 'a' + fd, SIZE);
    if (fstat(fd, &st)) FAIL("%s: fd %d: %m", when, fd);
    if (st.st_size != SIZE) FAIL("%s: fd %d holds %ld bytes, not %d", when, fd, st.st_size, SIZE);
    if (pread(fd, got, SIZE, 0) != SIZE || memcmp(got, want, SIZE)) FAIL("%s: fd %d has the wrong content", when, fd);
  }
}

int main(void) {
  hot_close_fds(0.1);
  closefrom(3);
  for (int fd = 3; fd < 3 + FILES; fd++) {
    char name[] = "close_fds.XXXXXX", data[SIZE];
    int got = mkstemp(name);
    if (got < 0 || unlink(name)) FAIL("mkstemp: %m");
    if (got != fd) FAIL("opened fd %d, but %d should be the lowest free one", got, fd);
    memset(data, 'a' + fd, SIZE);
    if (write(fd, data, SIZE) != SIZE) FAIL("write: %m");
  }
  hot_close_fds(WORK_SECONDS);
  verify("before exit");

  int alive[2];
  pid_t child;
  if (pipe(alive) || (child = fork()) < 0) FAIL("fork: %m");
  if (!child) {
    char byte;
    close(alive[1]);
    if (read(alive[0], &byte, 1)) FAIL("expected EOF from the parent");
    verify("after exit");
    _exit(0);
  }
  say_ok();
}

// loses_profile DAMAGE SETUP: damages its own profile from a second thread, while it works and allocates in both.
//   DAMAGE  the length to cut it to, or "hole" to punch one and then fill the disk
//   SETUP   what it does about SIGBUS first: plain, block, block-unseen, handle or ignore

#include "tests/hosts/bus_error.h"

#include <fcntl.h>
#include <glob.h>
#include <setjmp.h>
#include <sys/stat.h>

static sigjmp_buf recovery;
static volatile char* own_page;

NOINLINE static void churn(int depth) {
  void* volatile block = malloc(100 + depth);
  depth > 0 ? churn(depth - 1) : spin(20000);
  free(block);
}

ALWAYS_INLINE void churn_for(double seconds) {
  for (const double end = thread_seconds() + seconds; thread_seconds() < end;) {
    for (int depth = 0; depth < 40; depth++) churn(depth);
  }
}

NOINLINE void before_damage(void) { churn_for(0.05); }
NOINLINE void after_damage(void) { churn_for(0.1); }

static void on_sigbus(int signal, siginfo_t* info, void* context) {
  if (info->si_addr != own_page) FAIL("got signal %d for %p at %p", signal, info->si_addr, context);
  siglongjmp(recovery, 1);
}

static void* damage(void* how) {
  glob_t files;
  CHECK(chdir(getenv("PROFRT_OUT")) == 0 && glob("*.profrt", 0, NULL, &files) == 0);
  const int file = open(files.gl_pathv[0], O_WRONLY);
  if (strcmp(how, "hole") == 0) {
    const int filler = open("filler", O_WRONLY | O_CREAT, 0644);
    // The runtime may get a page back before the filler has them all.
    for (int round = 0; round < 20; round++) {
      CHECK(fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, 1 << 30) == 0);
      while (write(filler, (char[PAGE]){0}, PAGE) > 0) continue;
    }
    churn_for(0.03);
    CHECK(ftruncate(filler, 0) == 0);
  } else {
    CHECK(ftruncate(file, atol(how)) == 0);
  }
  after_damage();
  return NULL;
}

int main(int count, char** arguments) {
  CHECK(count == 3);
  const char* const setup = arguments[2];
  const struct sigaction action = {.sa_sigaction = on_sigbus, .sa_flags = SA_SIGINFO};
  if (strcmp(setup, "block") == 0) change_mask(SIG_BLOCK, every_signal());
  if (strcmp(setup, "handle") == 0) CHECK(sigaction(SIGBUS, &action, NULL) == 0);
  if (strcmp(setup, "ignore") == 0) handle(SIGBUS, SIG_IGN, 0);

  before_damage();
  if (strcmp(setup, "block-unseen") == 0) block_unseen(only(SIGBUS));
  const pthread_t thread = start_thread(damage, arguments[1]);
  after_damage();
  join_thread(thread);

  CHECK(is_blocked(SIGBUS) == (strncmp(setup, "block", 5) == 0));
  own_page = page_past_the_end();
  if (strcmp(setup, "handle") == 0 && sigsetjmp(recovery, 1) == 0) FAIL("read %d", *own_page);
  say_ok();
}

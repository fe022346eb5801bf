/* hears_signals NUMBER...: prints its pid, then a line for each of those signals that it gets: the number, and any
   value. The last one named ends it. With OWN_GROUP set, it leaves its process group first. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  sigset_t wanted;
  sigemptyset(&wanted);
  for (int i = 1; i < argc; i++) sigaddset(&wanted, atoi(argv[i]));
  sigprocmask(SIG_BLOCK, &wanted, NULL);
  if (getenv("OWN_GROUP") != NULL) setpgid(0, 0);
  setvbuf(stdout, NULL, _IOLBF, 0);
  printf("%d\n", getpid());
  for (;;) {
    siginfo_t info;
    if (sigwaitinfo(&wanted, &info) < 0) continue;
    if (info.si_signo == atoi(argv[argc - 1])) return 0;
    printf("%d %d\n", info.si_signo, info.si_code == SI_QUEUE ? info.si_value.sival_int : 0);
  }
}

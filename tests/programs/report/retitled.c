// Sets its title as nginx does, so that its first argument is its whole command line, and forks a worker.
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; i++) argv[i][-1] = ' ';
  const pid_t worker = fork();
  while (clock() < 30000)
    for (volatile int i = 0; i < 100000; i++) continue;
  if (worker != 0) wait(NULL);
}

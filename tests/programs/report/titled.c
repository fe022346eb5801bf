/* Forks a worker, and then each overwrites its command line, as nginx does. argv[1] makes room for the titles. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const size_t room = argv[argc - 1] + strlen(argv[argc - 1]) - argv[0];
  const pid_t worker = fork();
  memset(argv[0], 0, room);
  snprintf(argv[0], room, "titled: %s", worker == 0 ? "worker process" : "master process secret");
  while (clock() < 50000)
    for (volatile int i = 0; i < 100000; i++) continue;
  if (worker != 0) wait(NULL);
}

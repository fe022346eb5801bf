// Makes argv[1] its whole title and then forks, so that the child never had another.
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const size_t length = strlen(argv[1]);
  const size_t room = argv[1] + length - argv[0];
  memmove(argv[0], argv[1], length);
  memset(argv[0] + length, 0, room - length);
  const pid_t worker = fork();
  while (clock() < 50000)
    for (volatile int i = 0; i < 100000; i++) continue;
  if (worker != 0) wait(NULL);
}

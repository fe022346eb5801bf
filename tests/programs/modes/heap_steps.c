// Keeps 50 MiB and leaks 9, then leaks 3 more, through libc. After each step it prints a dot and waits for a byte.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK = 1024 };

static char text[BLOCK];
void* volatile last;

__attribute__((noinline)) void by_cache(void) {
  for (int i = 0; i < 50 * 1024; i++) last = strdup(text);
}

__attribute__((noinline)) void by_leak(int mebibytes) {
  for (int i = 0; i < mebibytes * 1024; i++) last = strdup(text);
}

static void rest(void) {
  char byte = '.';
  if (write(STDOUT_FILENO, &byte, 1) != 1 || read(STDIN_FILENO, &byte, 1) != 1) exit(1);
  usleep(100000);
}

int main(void) {
  memset(text, 'x', BLOCK - 1);
  by_cache();
  by_leak(9);
  rest();
  by_leak(3);
  rest();
}

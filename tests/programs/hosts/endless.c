// endless FILE: works in two threads until it is killed, and keeps its CPU time in the file, as a double.

#include "tests/hosts/host.h"

#include <fcntl.h>

NOINLINE void* hot_endless(void* progress) {
  for (;;) {
    spin(3000000);
    *(volatile double*)progress = process_seconds();
  }
}

int main(int count, char** arguments) {
  CHECK(count == 2);
  void* progress = mmap(NULL, sizeof(double), PROT_WRITE, MAP_SHARED, open(arguments[1], O_RDWR), 0);
  CHECK(progress != MAP_FAILED);
  start_thread(hot_endless, progress);
  hot_endless(progress);
}

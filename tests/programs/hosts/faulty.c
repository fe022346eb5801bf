// Works, and then reads past the end of a block.

#include "tests/hosts/host.h"

NOINLINE int hot_faulty(int size) {
  volatile char* block = calloc(size, 1);
  work(0.2);
  return block[size];
}

int main(int count, char** arguments) { return arguments[count] == NULL && hot_faulty(count * 8); }

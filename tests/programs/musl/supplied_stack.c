// Allocates on a stack of 4 KiB that it supplies, which lies just above its other data.

#include "tests/hosts/host.h"

static struct {
  char data[64 << 10];
  _Alignas(16) char stack[4 << 10];
} memory;

NOINLINE static void* on_supplied_stack(void* unused) {
  for (int round = 0; round < 100; round++) {
    void* volatile block = malloc(1000);
    free(block);
  }
  return unused;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  memset(memory.data, 1, sizeof memory.data);
  CHECK(pthread_attr_init(&attributes) == 0);
  CHECK(pthread_attr_setstack(&attributes, memory.stack, sizeof memory.stack) == 0);
  CHECK(pthread_create(&thread, &attributes, on_supplied_stack, NULL) == 0);
  join_thread(thread);
  for (size_t index = 0; index < sizeof memory.data; index++) CHECK(memory.data[index] == 1);
  say_ok();
}

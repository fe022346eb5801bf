/* One function works for two labels, and another only allocates. */
#include <profrt.h>
#include <stdlib.h>

static void* volatile block;

__attribute__((noinline)) void serve(void) {
  for (volatile long i = 0; i < 30000000; i++) continue;
}

__attribute__((noinline)) void allocate(void) { block = malloc(3 << 20); }

int main(void) {
  const char* const tenants[] = {"first", "second"};
  for (int i = 0; i < 2; i++) {
    profrt_label("tenant", tenants[i]);
    serve();
    allocate();
  }
}

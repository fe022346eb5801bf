/* `churn` allocates and frees 1000 blocks of 100 bytes, `spike` one of a million; `leak` keeps 10 of 5000. */
#include <stdlib.h>

static void* volatile block;

__attribute__((noipa)) static void leak(void) {
  for (int i = 0; i < 10; ++i) block = malloc(5000);
}

__attribute__((noipa)) static void churn(void) {
  for (int i = 0; i < 1000; ++i) {
    block = malloc(100);
    free(block);
  }
}

__attribute__((noipa)) static void spike(void) {
  block = malloc(1000000);
  free(block);
  block = NULL;
}

int main(void) {
  leak();
  spike();
  churn();
  return 0;
}

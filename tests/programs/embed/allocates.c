/* Does nothing but allocate. */
#include <stdlib.h>

int main(void) {
  for (int round = 0; round < 2000000; ++round) {
    void* volatile block = malloc(16);
    free(block);
  }
}

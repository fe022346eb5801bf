// Its `init` has the name, the file name and the line of the one in ../b.
#include "../work.h"

__attribute__((noipa)) static void init(void) { work(1); }

void first(void) {
  init();
  keep_frame();
}

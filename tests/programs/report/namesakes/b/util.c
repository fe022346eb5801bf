// Its `init` has the name, the file name and the line of the one in ../a, which it calls through `first`.
#include "../work.h"

__attribute__((noipa)) static void init(void) { first(), work(SHARE); }

int main(void) {
  init();
  keep_frame();
}

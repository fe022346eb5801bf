/* Builds with INNER of one length differ in nothing that is loaded. BALLAST makes one too large to hash whole. */

#include "burn.h"

#ifdef BALLAST
const char ballast[BALLAST] = {1};
#endif

__attribute__((noinline)) static void INNER(int milliseconds) { BURN(milliseconds); }

void plugin_work(int milliseconds) {
  INNER(milliseconds);
  __asm__ volatile("");
}

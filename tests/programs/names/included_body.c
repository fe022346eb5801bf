// A function whose code is in another file than its declaration.
static volatile unsigned long sum;

__attribute__((noinline)) void work(void) {
#include "included_body.inc"
}

int main(void) { work(); }

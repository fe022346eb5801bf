/* Is sampled in frames that take each of the walker's slow ways, and prints how many bytes of the alternate stack the
 * handler has used, with the kernel's signal frame. The runtime maps that stack zeroed. */

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../embed/burn.h"

typedef void Shape(void (*next)(void*), void* argument, unsigned long size);
Shape cfa_by_expression, deeply_remembered_state, bare_pushes, bare_frame_pointer;

static void innermost(__attribute__((unused)) void* argument) { burn(50); }

int main(void) {
  Shape* const shapes[] = {cfa_by_expression, deeply_remembered_state, bare_pushes, bare_frame_pointer};
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; ++i) shapes[i](innermost, NULL, 200);

  /* The hooks would show the program's own setting. */
  stack_t stack;
  long result = SYS_sigaltstack;
  __asm__ volatile("syscall" : "+a"(result) : "D"(NULL), "S"(&stack) : "rcx", "r11", "memory");
  CHECK(result == 0 && stack.ss_size != 0);
  const volatile char* bytes = stack.ss_sp;
  size_t unused = 0;
  while (unused < stack.ss_size && bytes[unused] == 0) ++unused;
  printf("%zu\n", stack.ss_size - unused);
  return 0;
}

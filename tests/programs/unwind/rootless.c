/* Spins in code with no unwind information, under a deep recursion whose outermost return address is junk. Every guess
 * at the caller therefore leads through the whole recursion and then fails. */

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

void spin_for_ever(void);
void enter_with_junk(int depth);
void recurse(int depth);

__asm__(
    ".text\n"
    ".type spin_for_ever, @function\n"
    "spin_for_ever: jmp spin_for_ever\n"
    ".size spin_for_ever, . - spin_for_ever\n"
    "enter_with_junk: push $0x1234\n"
    "jmp recurse\n");

static volatile long sink;
/* Any return address of an indirect call is a plausible guess. */
static void (*volatile again)(int) = recurse;

__attribute__((noipa)) void recurse(int depth) {
  if (depth > 1) {
    again(depth - 1);
  } else {
    spin_for_ever();
  }
  ++sink;
}

static void leave(__attribute__((unused)) int signal) { _exit(0); }

int main(void) {
  const struct itimerval soon = {.it_value = {.tv_usec = 400000}};
  if (signal(SIGVTALRM, leave) == SIG_ERR || setitimer(ITIMER_VIRTUAL, &soon, NULL) != 0) return 1;
  enter_with_junk(200000);
}

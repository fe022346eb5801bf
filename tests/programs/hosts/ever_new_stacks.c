// ever_new_stacks SECONDS: works in stacks that all differ. With a second argument it prints the CPU time that it
// really took, and otherwise "ok".

#include "tests/programs/hosts/random_stacks.h"

int main(int count, char** arguments) {
  CHECK(count == 2 || count == 3);
  wander(atof(arguments[1]) - thread_seconds());
  if (count == 3) printf("%f\n", process_seconds());
  if (count == 2) say_ok();
}

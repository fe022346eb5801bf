// phases SECONDS: three phases of that much CPU time each, in stacks that all differ. The second is spread over many
// threads. Prints what each took.

#include "tests/programs/hosts/random_stacks.h"

NOINLINE void first(double seconds) { wander(seconds); }
NOINLINE void third(double seconds) { wander(seconds); }

NOINLINE void* second(void* number) {
  seed = (uintptr_t)number;
  wander(0.1);
  return NULL;
}

int main(int count, char** arguments) {
  CHECK(count == 2);
  const double seconds = atof(arguments[1]);
  first(seconds);
  const double first_end = process_seconds();
  for (uintptr_t i = 0; process_seconds() < first_end + seconds; i++) join_thread(start_thread(second, (void*)i));
  const double second_end = process_seconds();
  third(seconds);
  printf("first %f\nsecond %f\nthird %f\n", first_end, second_end - first_end, process_seconds() - second_end);
}

/* late_start early|late SHAPE: burns time under one of the frames in odd_shapes.S, on several threads at once.
 * With `late` it starts the recording itself, when those threads exist, and checks that this leaves no descriptor. */

#include <fcntl.h>
#include <profrt.h>
#include <pthread.h>

#include "../embed/burn.h"

typedef void Shape(void (*next)(void*), void* argument, unsigned long size);
Shape cfa_by_expression, return_address_by_expression, deeply_remembered_state;

static Shape* shape;
static pthread_barrier_t started;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void innermost(__attribute__((unused)) void* argument) {
  burn(100);
  STAY();
}

__attribute__((noipa)) static void outer(void) {
  shape(innermost, NULL, 200);
  STAY();
}

static void* work(void* argument) {
  pthread_barrier_wait(&started);
  /* libunwind serves one walk at a time. */
  if (shape == deeply_remembered_state) pthread_mutex_lock(&turn);
  outer();
  if (shape == deeply_remembered_state) pthread_mutex_unlock(&turn);
  return argument;
}

static int count_descriptors(void) {
  int count = 0;
  for (int descriptor = 0; descriptor < 256; ++descriptor) count += fcntl(descriptor, F_GETFD) >= 0;
  return count;
}

int main(int count, char** words) {
  CHECK(count == 3);
  if (strcmp(words[2], "cfa_by_expression") == 0) shape = cfa_by_expression;
  if (strcmp(words[2], "return_address_by_expression") == 0) shape = return_address_by_expression;
  if (strcmp(words[2], "deeply_remembered_state") == 0) shape = deeply_remembered_state;
  CHECK(shape != NULL);

  pthread_t threads[2];
  pthread_barrier_init(&started, NULL, 3);
  for (int i = 0; i < 2; ++i) CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
  const int descriptors = count_descriptors();
  const int is_late = strcmp(words[1], "late") == 0;
  if (is_late) CHECK(profrt_start("cpu", NULL) == 0);
  pthread_barrier_wait(&started);
  for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
  /* Only now, since a thread that starts or is first sampled holds one for a moment. */
  if (is_late) CHECK(count_descriptors() == descriptors);
  return 0;
}

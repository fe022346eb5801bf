/* Each of these system calls is made by a function that has no frame, so its caller is only in the link register. */
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int word;

__attribute__((noinline)) void* in_syscall(void* unused) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
  return unused;
}

__attribute__((noinline)) void* in_mutex(void* unused) {
  pthread_mutex_lock(&mutex);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_mutex_lock(&mutex);
  pthread_create(&thread, NULL, in_syscall, NULL);
  pthread_create(&thread, NULL, in_mutex, NULL);
  sleep(1);
}

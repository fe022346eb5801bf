// Allocates with operator new, and prints which library's malloc is behind it.
#include <malloc.h>

#include <cstdint>
#include <cstdio>
#include <new>

namespace {

struct Plain {
  char bytes[200];
};
struct alignas(128) Aligned {
  char bytes[384];
};

template <typename T>
T* keep(T* object) {
  asm volatile("" : : "r"(object) : "memory");
  return object;
}

}  // namespace

[[gnu::noinline]] void objects_deleted() {
  for (int i = 0; i < 1000; ++i) {
    delete keep(new Plain);
    delete[] keep(new char[16]);
    delete keep(new Aligned);
    delete keep(new (std::nothrow) Plain);
  }
}

[[gnu::noinline]] void objects_leaked() {
  for (int i = 0; i < 10; ++i) keep(new Plain);
}

int main() {
  objects_deleted();
  objects_leaked();
  // glibc rounds this up less than the others do.
  std::printf("%zu\n", malloc_usable_size(keep(malloc(100))));
}

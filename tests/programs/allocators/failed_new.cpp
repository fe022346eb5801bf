// Allocates, deeper in the stack, after an exception has left operator new.
#include <cstddef>
#include <new>

namespace {

void* volatile block;
volatile std::size_t too_much = ~std::size_t{0} >> 2;

}  // namespace

[[gnu::noinline]] void kept() {
  volatile char room[4096];
  room[0] = 1;
  block = new char[3000 * room[0]];
}

int main() {
  try {
    block = new char[too_much];
    return 1;
  } catch (const std::bad_alloc&) {
    kept();
  }
}

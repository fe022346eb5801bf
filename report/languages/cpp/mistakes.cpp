#include <array>

#include "report/languages/mistake.h"

namespace profrt::languages {

std::span<const Mistake> cpp_mistakes() {
  static constexpr auto mistakes = std::to_array<Mistake>({
      {.kind = "unoptimized",
       // An optimizer leaves none of these as a call.
       .pattern =
           R"(\n(std::(__1::|__cxx11::)?(vector|array|basic_string|unique_ptr)<[^\n\t]*>::(operator\[\]|operator->|size|begin|end)|)"
           R"(__gnu_cxx::(__normal_iterator|operator)|std::(__1::)?(__wrap_iter|forward\b|__addressof)))",
       .blame = Blame::program,
       .cause = "was built with no optimization, so even the smallest library function is a real call",
       .remedy =
           "Build with -O2, or with CMake's RelWithDebInfo. Until then the shares say little about the real program."},
      {.kind = "unbuffered-io",
       .pattern =
           R"((std::(__1::)?(endl|flush|(basic_)?ostream[^\n\t]*::flush)|fflush).*\n(\w*write|[^\n]*ld-musl[^\n]*)$)",
       .least_percent = 20,
       .cause = "flushes its output so often that it makes a system call for each small piece",
       .remedy = "End lines with '\\n' in place of std::endl, and flush once at the end."},
      {.kind = "lock-contention",
       .pattern = R"(lll_(lock_wait|lock_wake|unlock_wake)|pthread_mutex_timedlock\n[^\n]*(__timedwait|ld-musl))",
       .cause = "waits for a lock that other threads hold",
       .remedy = "Do less while holding the lock. Let each thread work on its own data and merge at the end, split the "
                 "lock, or use an atomic."},
      {.kind = "formatting",
       .pattern =
           R"(stringstream[^\n\t]*::~?basic_\w*stringstream|std::(__1::)?(locale::|basic_ios[^\n\t]*::init|ios_base::(_M_init|~?ios_base)))",
       .least_percent = 20,
       .cause = "sets up a new string stream each time round a hot loop",
       .remedy = "Use std::to_chars or std::format_to, or keep one stream outside the loop."},
      {.kind = "regrow",
       .pattern =
           R"(_M_realloc_(insert|append)|_M_rehash|_M_mutate|__(push|emplace)_back_slow_path|__grow_by|__do_rehash)",
       .least_percent = 20,
       .leaves_garbage = true,
       .cause = "keeps outgrowing a vector, a string or a map, which is then moved",
       .remedy = "Call reserve first, or keep one outside the loop and clear it."},
      {.kind = "clone",
       .pattern = R"(^.std::[^\n\t]*::(vector|operator=)[\n\t].*(uninitialized_(allocator_)?copy|__copy_move)|)"
                  R"((_Rb_tree[^\n\t]*::_M_copy|_Hashtable[^\n\t]*::_M_assign))",
       .least_percent = 15,
       .leaves_garbage = true,
       .cause = "spends its time copying a container",
       .remedy = "Pass it by const reference, or hand it over with std::move."},
  });
  return mistakes;
}

}  // namespace profrt::languages

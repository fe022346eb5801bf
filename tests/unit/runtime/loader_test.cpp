#include "runtime/libc/loader.h"

#include <dlfcn.h>
#include <doctest/doctest.h>
#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <future>
#include <latch>
#include <thread>

#include <array>

#include "runtime/libc/glibc/loader_list.h"
#include "runtime/os/dynamic_section.h"
#include "tests/unit/runtime/walks.h"

namespace profrt::tests {
namespace {

using namespace std::chrono_literals;

/// Another thread holds the loader's lock for as long as this lives.
class LockedLoader {
 public:
  LockedLoader() { is_locked_.wait(); }
  ~LockedLoader() { may_go_.count_down(); }
  LockedLoader(const LockedLoader&) = delete;
  LockedLoader& operator=(const LockedLoader&) = delete;

 private:
  static int hold(dl_phdr_info*, std::size_t, void* self) {
    static_cast<LockedLoader*>(self)->is_locked_.count_down();
    static_cast<LockedLoader*>(self)->may_go_.wait();
    return 1;
  }

  std::latch is_locked_{1};
  std::latch may_go_{1};
  std::jthread holder_{[this] { dl_iterate_phdr(hold, this); }};
};

TEST_CASE("a module's tables are found wherever it was linked for, relocated or not") {
  struct {
    std::array<std::uint32_t, 5> hash{1, 2, 1, 0, 0};
    std::array<Elf64_Sym, 2> symbols{{{}, {1, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, 1, 0, 0}}};
    std::array<char, 3> names{0, 'f', 0};
    std::array<Elf64_Dyn, 4> entries{};
  } module;
  const auto base = reinterpret_cast<std::uintptr_t>(&module);
  for (const std::uintptr_t linked_for : {std::uintptr_t{0}, std::uintptr_t{0xffffffffff700000}, base + (1 << 30)}) {
    for (const std::uintptr_t start : {linked_for, base}) {
      const auto place = [&](const void* table) { return reinterpret_cast<std::uintptr_t>(table) - base + start; };
      module.symbols[1].st_value = linked_for;
      module.entries = {{{DT_HASH, {place(&module.hash)}},
                         {DT_SYMTAB, {place(&module.symbols)}},
                         {DT_STRTAB, {place(&module.names)}}}};
      CHECK(os::DynamicSection(base - linked_for, module.entries.data()).find_symbol("f") == &module);
    }
  }
}

TEST_CASE("symbols are found where dlsym finds them") {
  const Library library(SHAPES);
  CHECK(libc::find_symbol("qsort") == dlsym(RTLD_DEFAULT, "qsort"));
  CHECK(libc::find_next_symbol("sigaltstack") == dlsym(RTLD_NEXT, "sigaltstack"));
  CHECK(libc::find_symbol("cfa_in_rbx") == library.function<void>("cfa_in_rbx"));
  CHECK(libc::find_next_symbol("cfa_in_rbx") == library.function<void>("cfa_in_rbx"));
  CHECK(libc::find_permanent_symbol("cfa_in_rbx") == nullptr);
  CHECK(libc::find_symbol("no_such_symbol") == nullptr);
}

TEST_CASE("a library cannot be unloaded while it is being visited") {
  auto library = std::make_unique<Library>(SHAPES);
  const std::string path = library->path();
  std::future<void> unloading;
  libc::for_each_object([&](const libc::LoadedObject& object) {
    if (object.name != path) return;
    unloading = std::async(std::launch::async, [&] { library.reset(); });
    CHECK(unloading.wait_for(100ms) == std::future_status::timeout);
    CHECK(os::DynamicSection(object.image).find_symbol("cfa_in_rbx") != nullptr);
  });
  CHECK(unloading.valid());
}

TEST_CASE("a search beyond the permanent objects waits for the loader's lock") {
  const Library library(SHAPES);
  for (const auto find : {libc::find_symbol, libc::find_next_symbol}) {
    std::future<void*> search;
    {
      const LockedLoader locked;
      search = std::async(std::launch::async, find, "cfa_in_rbx");
      CHECK(search.wait_for(50ms) == std::future_status::timeout);
    }
    CHECK(search.get() == library.function<void>("cfa_in_rbx"));
  }
}

TEST_CASE("what a signal handler may ask does not wait for the loader's lock") {
  const Library library(SHAPES);
  const std::uintptr_t address = library.address("plain");
  std::future<bool> answers;
  const LockedLoader locked;
  answers = std::async(std::launch::async, [&] {
    const auto found = libc::LibraryFinder().find(address, false);
    return found && !libc::is_permanent(found->image) && libc::find_next_symbol("sigaction") != nullptr;
  });
  REQUIRE(answers.wait_for(60s) == std::future_status::ready);
  CHECK(answers.get());
}

TEST_CASE("a child that was forked in the middle of a dlclose does not wait for it to end") {
  const Library library(SHAPES);
  const LockedLoader locked;
  const pid_t child = fork();
  if (child == 0) {
    alarm(10);
    // dlclose says so while it holds the lock.
    const_cast<r_debug*>(libc::loader_state())->r_state = r_debug::RT_DELETE;
    int objects = 0;
    libc::for_each_object([&](const libc::LoadedObject&) { ++objects; });
    _exit(objects > 1 && libc::find_symbol("cfa_in_rbx") == nullptr && !libc::open_library(SHAPES_BY_LLD) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace
}  // namespace profrt::tests

#include "runtime/modules/module_table.h"

#include <dlfcn.h>
#include <doctest/doctest.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <thread>

#include "runtime/os/file.h"
#include "tests/unit/runtime/walks.h"

namespace profrt::tests {
namespace {

using modules::Module;

/// Overwrites the first letter of a symbol's name in its library's table, which is read-only.
void set_first_letter(const char* name, char letter) {
  const os::File memory("/proc/self/mem", O_WRONLY);
  REQUIRE(pwrite(memory.descriptor(), &letter, 1, reinterpret_cast<off_t>(name)) == 1);
}

/// Has the map make its first look-up in a glibc that, like those before 2.35, does not define _dl_find_object.
void hide_find_object_from(stack::CodeMap& code) {
  Dl_info symbol{};
  if (dladdr(dlsym(RTLD_DEFAULT, "_dl_find_object"), &symbol) == 0) return;
  set_first_letter(symbol.dli_sname, '?');
  CHECK(libc::find_symbol("_dl_find_object") == nullptr);
  CHECK(code.find(arch::stack_pointer(), true) == nullptr);
  set_first_letter(symbol.dli_sname, '_');
}

std::unique_ptr<stack::CodeMap> map_by_either_way() {
  auto code = std::make_unique<stack::CodeMap>();
  SUBCASE("with _dl_find_object") {}
  SUBCASE("with the loader's list alone") { hide_find_object_from(*code); }
  return code;
}

TEST_CASE("the program, its libraries and the vDSO are found with their unwind tables") {
  const auto code = map_by_either_way();
  const auto check = [&](std::uintptr_t address, Module::Kind kind) {
    const Module* module = code->find(address, false);
    REQUIRE(module != nullptr);
    CHECK(module->kind == kind);
    CHECK(module->code.permanent);
    CHECK(module->extent.contains(address));
    CHECK(!module->code.index.empty());
    CHECK(code->find(module->extent.high - 1, true) == module);
  };
  check(reinterpret_cast<std::uintptr_t>(&map_by_either_way), Module::Kind::main_program);
  check(Library("libc.so.6").address("qsort"), Module::Kind::library);
  check(getauxval(AT_SYSINFO_EHDR), Module::Kind::vdso);
}

TEST_CASE("the stack, the heap and junk are in no module") {
  const auto code = map_by_either_way();
  const auto on_heap = std::make_unique<int>();
  for (const std::uintptr_t address : {std::uintptr_t{0}, std::uintptr_t{4096}, UINTPTR_MAX, arch::stack_pointer(),
                                       reinterpret_cast<std::uintptr_t>(on_heap.get())}) {
    CHECK(code->find(address, true) == nullptr);
  }
}

TEST_CASE("a library is found only while it is loaded, and its successor has another id") {
  const auto code = map_by_either_way();
  std::array<std::uint16_t, 2> ids{};
  for (std::size_t turn = 0; turn < ids.size(); ++turn) {
    std::uintptr_t address = 0;
    {
      const Library library(turn == 0 ? SHAPES : SHAPES_WITH_FRAME_POINTERS);
      address = library.address("plain");
      const Module* module = code->find(address, false);
      REQUIRE(module != nullptr);
      CHECK(!module->code.permanent);
      CHECK(code->modules.name_at(address) == library.path());
      ids[turn] = module->code.id;
    }
    CHECK(code->find(address, true) == nullptr);
  }
  CHECK(ids[0] != ids[1]);
}

TEST_CASE("threads that look a module up at once get the same one") {
  const auto code = map_by_either_way();
  const Library library(SHAPES);
  const std::uintptr_t address = library.address("plain");
  std::array<const Module*, 8> found{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(found.size());
    for (const Module*& module : found) threads.emplace_back([&] { module = code->find(address, false); });
  }
  CHECK(found.front() != nullptr);
  CHECK(std::ranges::count(found, found.front()) == found.size());
}

}  // namespace
}  // namespace profrt::tests

#include <string_view>

#include "runtime/lean/task_functions.h"
#include "runtime/libc/loader.h"
#include "runtime/os/symbol_file.h"

namespace profrt::lean {
namespace {

/// Over half of a Lean program's symbols are Lean's, so a look at a few spares all other programs the search.
bool is_lean_program(const os::ProgramSymbols& symbols) noexcept {
  constexpr std::size_t looks = 128;
  for (std::size_t index = 0; index < symbols.all().size(); index += symbols.all().size() / looks + 1) {
    const std::string_view name = symbols.function_name(symbols.all()[index]);
    if (name.starts_with("l_") || name.starts_with("lean_") || name.starts_with("initialize_")) return true;
  }
  return false;
}

}  // namespace

void profrt_find_lean_in_program(TaskFunctions& found) noexcept {
  const os::ElfImage program = libc::main_image();
  const os::ProgramSymbols symbols(program);
  if (!is_lean_program(symbols)) return;
  for (const Elf64_Sym& symbol : symbols.all()) {
    const std::string_view name = symbols.function_name(symbol);
#define PROFRT_MATCH(member) \
  if (name == #member) found.member = program.bias + symbol.st_value;
    PROFRT_LEAN_TASK_FUNCTIONS(PROFRT_MATCH)
#undef PROFRT_MATCH
  }
}

}  // namespace profrt::lean

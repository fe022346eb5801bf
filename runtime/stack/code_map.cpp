#include "runtime/stack/code_map.h"

#include "runtime/modules/module_file.h"
#include "runtime/unwind/dwarf/eh_frame.h"

namespace profrt::stack {
namespace {

static_assert(modules::ModuleTable::capacity < 1U << unwind::Rule::module_bits);

void index_unwind_tables(modules::Module& module) noexcept {
  // `gcc -static` does not ask the linker for an index.
  if (!unwind::use_linker_index(module.code) && module.kind == modules::Module::Kind::main_program) {
    unwind::build_index(module.code, modules::find_main_eh_frame(module.code.elf));
  }
}

}  // namespace

const modules::Module* CodeMap::find(std::uintptr_t address, bool may_be_junk) noexcept {
  return modules.find(address, may_be_junk, index_unwind_tables);
}

const os::CodeImage* CodeMap::find_code(void* map, std::uintptr_t address, bool may_be_junk) noexcept {
  const modules::Module* module = static_cast<CodeMap*>(map)->find(address, may_be_junk);
  return module != nullptr ? &module->code : nullptr;
}

}  // namespace profrt::stack

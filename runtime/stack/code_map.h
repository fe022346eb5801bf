#pragma once

#include <cstdint>

#include "runtime/lean/interpreter.h"
#include "runtime/modules/module_table.h"
#include "runtime/stack/generated_code.h"
#include "runtime/unwind/dwarf/libunwind.h"
#include "runtime/unwind/environment.h"

namespace profrt::stack {

/// What is known of the process's code: its modules, their unwind rules, its generated code and its interpreter. It
/// works with profiling off. Zeroed memory is a valid one. All of it is signal-safe.
struct CodeMap {
  [[nodiscard]] const modules::Module* find(std::uintptr_t address, bool may_be_junk) noexcept;

  [[nodiscard]] unwind::Environment environment() noexcept {
    return {&rules, {find_code, this}, &libunwind, initial_sp};
  }

  std::uintptr_t initial_sp = 0;
  unwind::Libunwind libunwind;
  lean::Interpreter lean;
  GeneratedCode generated;
  modules::ModuleTable modules;
  unwind::RuleCache rules;

 private:
  static const os::CodeImage* find_code(void* map, std::uintptr_t address, bool may_be_junk) noexcept;
};

}  // namespace profrt::stack

// The library that `profrt lean` preloads beside the runtime. It hooks the functions through which `lean` elaborates a
// command, runs a tactic and times a phase, and says in the context which it is in. Tasks take that along.

#include <unistd.h>

#include <array>
#include <atomic>
#include <utility>

#include "format/lean_file.h"
#include "runtime/include/profrt.h"
#include "runtime/lean/checker/syntax.h"
#include "runtime/lean/hooks.h"
#include "runtime/libc/loader.h"
#include "runtime/libc/process.h"

#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] void lean_profileit();
[[gnu::weak]] void lean_kernel_is_def_eq();
[[gnu::weak]] void lean_kernel_whnf();
[[gnu::weak]] void l_Lean_Elab_Command_elabCommandTopLevel();
[[gnu::weak]] void l_Lean_Elab_Tactic_evalTactic();
}
#pragma GCC visibility pop

namespace profrt::lean {
namespace {

using namespace format::lean_file;
using Word = std::uintptr_t;

/// A function ignores the arguments that it does not have, and their number differs between releases.
template <typename... Arguments>
Object* call(Word function, Arguments... arguments) {
  return reinterpret_cast<Object* (*)(Arguments...)>(function)(arguments...);
}

constinit Word time_phase = 0, compare_in_kernel = 0, reduce_in_kernel = 0, elaborate_command = 0, run_tactic = 0;

/// That of the first command. Any other belongs to a text that the file's own code elaborates.
constinit std::atomic<Object*> file_map{nullptr};
constinit base::Path folder;
constinit Word own_bias = 0;

[[PROFRT_SIGNAL_SAFE_TLS]] constinit thread_local unsigned open_scopes = 0;
/// The number of scopes outside that of the thread's command, plus one.
[[PROFRT_SIGNAL_SAFE_TLS]] constinit thread_local unsigned command_scope = 0;

/// What is set in it lasts until `close`. An exception may pass, and a destructor would need Lean's C++ library, so
/// closing a scope also closes those left open inside it.
class Scope {
 public:
  Scope() noexcept : outer_(open_scopes++) {
    profrt_context* const current = profrt_context_capture();
    profrt_context_enter(current);
    profrt_context_release(current);
  }

  Object* close(Object* result) const noexcept {
    for (; open_scopes > outer_; --open_scopes) profrt_context_leave();
    if (command_scope > open_scopes) command_scope = 0;
    return result;
  }

 private:
  unsigned outer_;
};

/// These keep their buffers off a stack that is about to grow deep.
[[gnu::noinline]] void set_label(std::string_view key, auto value) noexcept {
  profrt_label((NameText() << key).c_str(), (NameText() << value).c_str());
}

[[gnu::noinline]] void begin_command(Object* command, Object* context, Object* state) noexcept {
  Object* const scope = field(field(state, 0, 2), 1, 0);
  NameText name;
  const std::size_t line = SourceFile(file_map).describe_command(command, field(scope, 0, 2), name);
  profrt_region_begin(name.c_str());
  const std::string_view path = text(field(context, 0, 0));
  name.clear();
  set_label(path_key, (name << (path.starts_with('/') ? "" : folder.view()) << path).view());
  set_label(declaration_line_key, line);
}

/// Calls a command's or a tactic's function.
template <typename... Arguments>
[[gnu::noinline]] Object* enter(Word function, Arguments... arguments) {
  set_label(entry_key, reinterpret_cast<Word>(__builtin_return_address(0)) - own_bias);
  return call(function, arguments...);
}

/// By how Lean's own name for it starts. Any other part of the work stays in the phase around it.
const char* phase_of(std::string_view category) noexcept {
  static constexpr std::pair<std::string_view, const char*> phases[] = {
      {"import", "import"},
      {"parsing", "parsing"},
      {"elaboration", "elaboration"},
      {"tactic execution", "tactic"},
      {"typeclass inference", "instance search"},
      {"sym typeclass inference", "instance search"},
      {"simp", "simp"},
      {"dsimp", "simp"},
      {"grind simp", "simp"},
      {"type checking", "kernel"},
      {"compil", "compilation"},
      {"linting", "linting"},
      {"module linting", "linting"},
  };
  for (const auto& [start, phase] : phases) {
    if (category.starts_with(start)) return phase;
  }
  return nullptr;
}

Object* on_phase(Object* category, Object* b, Object* c, Object* d, Object* e, Object* f) {
  const char* const phase = phase_of(text(category));
  if (phase == nullptr) return call(time_phase, category, b, c, d, e, f);
  const Scope scope;
  set_label(phase_key, phase);
  return scope.close(call(time_phase, category, b, c, d, e, f));
}

/// Lean does not time these.
template <const Word& function>
Object* on_kernel_query(Object* a, Object* b, Object* c, Object* d, Object* e, Object* f) {
  const Scope scope;
  set_label(phase_key, "kernel");
  return scope.close(call(function, a, b, c, d, e, f));
}

Object* on_command(Object* command, Object* b, Object* c, Object* d, Object* e, Object* f) {
  // The last arguments are the monad's context and a reference to its state.
  const bool has_more = !has_tag(c, Tag::reference);
  Object* const context = has_more ? c : b;
  Object* const state = has_more ? d : c;
  Object* const own_map = has_tag(state, Tag::reference) ? field(context, 0, 1) : nullptr;
  Object* known = nullptr;
  file_map.compare_exchange_strong(known, own_map);
  if (command_scope != 0 || is_end_of_input(command) || own_map == nullptr || own_map != file_map)
    return call(elaborate_command, command, b, c, d, e, f);
  const Scope scope;
  command_scope = open_scopes;
  begin_command(command, context, state->words()[0]);
  return scope.close(enter(elaborate_command, command, b, c, d, e, f));
}

/// Its monad has eight arguments, and in older releases nine.
template <typename... Rest>
Object* on_tactic(Object* tactic, Rest... rest) {
  const Token keyword = SourceFile(file_map).keyword_of_tactic(tactic);
  if (keyword.line == 0) return call(run_tactic, tactic, rest...);
  const Scope scope;
  set_label(tactic_line_key, keyword.line);
  set_label(tactic_key, keyword.text);
  return scope.close(enter(run_tactic, tactic, rest...));
}

[[gnu::constructor]] void hook_lean() noexcept {
  if (lean_profileit == nullptr) return;
  std::array<char, 4096> current{};
  if (getcwd(current.data(), current.size()) != nullptr) folder << current.data() << "/";
  own_bias = libc::own_image().bias;
  const auto hook = [](Word& place, void (*function)(), auto* replacement) {
    place = reinterpret_cast<Word>(function);
    return Hook{&place, reinterpret_cast<Word>(replacement)};
  };
  const std::array hooks{
      hook(time_phase, lean_profileit, on_phase),
      hook(compare_in_kernel, lean_kernel_is_def_eq, on_kernel_query<compare_in_kernel>),
      hook(reduce_in_kernel, lean_kernel_whnf, on_kernel_query<reduce_in_kernel>),
      hook(elaborate_command, l_Lean_Elab_Command_elabCommandTopLevel, on_command),
      hook(run_tactic, l_Lean_Elab_Tactic_evalTactic, on_tactic<Word, Word, Word, Word, Word, Word, Word, Word, Word>)};
  const os::AddressRange code = install(hooks);
  if (!code.empty())
    profrt_name_code(reinterpret_cast<const void*>(code.low), code.high - code.low, "profrt_lean_detour");
  constexpr std::string_view warning =
      "profrt: this Lean could not be hooked, so the report will have stacks but no declarations. Allow mprotect, or "
      "use "
      "a release that docs/lean.md lists.\n";
  if (code.empty() || elaborate_command == 0) os::syscall(SYS_write, STDERR_FILENO, warning.data(), warning.size());
}

}  // namespace
}  // namespace profrt::lean

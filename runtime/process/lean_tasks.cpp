// A task's function is replaced by a closure of ours, which holds it and the spawner's context. The context is inside a
// Lean object, so that it is released also if the task is dropped before it runs.

#include "runtime/process/lean_tasks.h"

#include <new>
#include <utility>

#include "runtime/lean/hooks.h"
#include "runtime/lean/objects.h"
#include "runtime/lean/task_functions.h"
#include "runtime/process/threads.h"
#include "runtime/recording/spawner.h"

#define PROFRT_DECLARE(name) extern "C" [[gnu::weak, gnu::visibility("default")]] void name();
PROFRT_LEAN_TASK_FUNCTIONS(PROFRT_DECLARE)
#undef PROFRT_DECLARE

/// In arch/entry.S. It calls profrt_wrap_lean_task_from.
extern "C" [[gnu::visibility("hidden")]] profrt::lean::Object* profrt_wrap_lean_task(profrt::lean::Object* work,
                                                                                     profrt::lean::Object* awaited);

namespace profrt::process {
namespace {

using lean::Object;
using Word = std::uintptr_t;

constinit lean::TaskFunctions functions{};
/// The return address in `run_task`.
constinit Word task_entry = 0;

/// A function ignores the arguments that it does not have.
Object* call(Word function, Object* a, Object* b = nullptr) {
  return reinterpret_cast<Object* (*)(Object*, Object*)>(function)(a, b);
}

struct ExternalClass {
  void (*finalize)(context::Context* captured);
  void (*visit_children)();
};

struct Token : Object {
  const ExternalClass* external_class;
  context::Context* captured;
};

struct Closure : Object {
  Object* (*function)(Token*, Object*, Object*);
  std::uint16_t arity;
  std::uint16_t fixed_count;
  Token* token;
  Object* work;
};

constexpr ExternalClass token_class{[](context::Context* captured) { release_captured(state.names, captured); }, [] {}};

/// For one spawn at a time. A loop's tasks share one token.
struct Spawner {
  recording::SpawnerLabel label;
  std::uint64_t last_hash = 0;
  Token* last_token = nullptr;
};

struct Slot {
  std::atomic<bool> is_taken;
  Spawner* spawner;
};
constinit std::array<Slot, 256> slots{};

[[gnu::noinline]] Object* enter_and_apply(Token* token, Object* work, Object* argument) {
  if (token == nullptr) return static_cast<Object*>(__builtin_return_address(0));
  if (context::ThreadContext* const thread = open_context()) thread->enter(state.names, token->captured);
  call(functions.lean_dec_ref_cold, token);
  return call(functions.lean_apply_1, work, argument);
}

/// With no token, it only returns the address at which it would wait for the work.
Object* run_task(Token* token, Object* work, Object* argument) {
  Object* const result = enter_and_apply(token, work, argument);
  context::ThreadContext* const thread = this_thread.context.load(std::memory_order_relaxed);
  if (token != nullptr && thread != nullptr) thread->leave(state.names);
  return result;
}

/// Null if Lean's objects are not as expected.
Token* make_token(context::ThreadContext& thread, std::string_view spawner) noexcept {
  // How a small object is allocated differs between builds. A finished task has the right size, and no other parts.
  auto* const token = static_cast<Token*>(call(functions.lean_task_pure, reinterpret_cast<Object*>(1)));
  if (token->tag != lean::Tag::task) return nullptr;
  context::Context* const own = thread.capture(state.names);
  thread.enter(state.names, own);
  release_captured(state.names, own);
  (void)thread.set_label(state.names, format::spawner::key, spawner);
  token->captured = thread.capture(state.names);
  thread.leave(state.names);
  token->references = -1;
  token->tag = lean::Tag::external;
  token->external_class = &token_class;
  return token;
}

Token* token_for(Spawner& spawner, const arch::CallFrame& hook) noexcept {
  context::ThreadContext* const thread = open_context();
  if (thread == nullptr) return nullptr;
  const context::Tags tags = thread->tags();
  std::string_view label;
  if (const recording::Recorder::Guard recording{state.recorder}) {
    if (recording::Chunk* const chunk = recording->existing_chunk()) {
      label = spawner.label.make(*recording, *chunk, this_thread.stacks, hook,
                                 {value_of(tags.labels, format::spawner::key), hash_of(tags.labels)}, task_entry);
    }
  }
  const std::uint64_t hash = context::hash_of(hash_of(tags.region) + 3 * hash_of(tags.labels), label);
  if (std::exchange(spawner.last_hash, hash) != hash) {
    if (Token* const last = std::exchange(spawner.last_token, make_token(*thread, label)))
      call(functions.lean_dec_ref_cold, last);
  }
  if (spawner.last_token != nullptr) __atomic_fetch_sub(&spawner.last_token->references, 1, __ATOMIC_RELAXED);
  return spawner.last_token;
}

using Maker = Word(Object*, Object*, Word, Word, Word);

Word spawn_task(Object* work, Object* priority, Word keep_alive) {
  return reinterpret_cast<Maker*>(functions.lean_task_spawn_core)(profrt_wrap_lean_task(work, nullptr), priority,
                                                                  keep_alive, 0, 0);
}

Word map_task(Object* work, Object* task, Word priority, Word sync, Word keep_alive) {
  work = profrt_wrap_lean_task(work, (sync & 1) != 0 ? task : nullptr);
  return reinterpret_cast<Maker*>(functions.lean_task_map_core)(work, task, priority, sync, keep_alive);
}

Word bind_task(Object* task, Object* work, Word priority, Word sync, Word keep_alive) {
  work = profrt_wrap_lean_task(work, (sync & 1) != 0 ? task : nullptr);
  return reinterpret_cast<Maker*>(functions.lean_task_bind_core)(task, work, priority, sync, keep_alive);
}

}  // namespace

constinit bool follows_lean_tasks = false;

/// If `awaited` has finished, the work is about to be called on this very stack.
extern "C" Object* profrt_wrap_lean_task_from(Object* work, Object* awaited, const arch::CallFrame& hook) noexcept {
  if (!has_tag(work, lean::Tag::closure)) return work;
  if (awaited != nullptr && __atomic_load_n(awaited->words(), __ATOMIC_RELAXED) != nullptr) return work;
  // What is allocated here is not the program's.
  const bool was_in_engine = std::exchange(this_thread.is_in_engine, true);
  const std::size_t first = reinterpret_cast<Word>(&this_thread) * 0x9e3779b97f4a7c15 >> 56;
  for (std::size_t tries = 0; tries < slots.size(); ++tries) {
    Slot& slot = slots[(first + tries) % slots.size()];
    if (slot.is_taken.exchange(true, std::memory_order_acquire)) continue;
    if (void* const memory = slot.spawner == nullptr ? os::allocate(sizeof(Spawner)) : nullptr)
      slot.spawner = new (memory) Spawner;
    Token* const token = slot.spawner != nullptr ? token_for(*slot.spawner, hook) : nullptr;
    slot.is_taken.store(false, std::memory_order_release);
    if (token != nullptr) {
      void* const memory = reinterpret_cast<void* (*)(std::size_t)>(functions.lean_alloc_object)(sizeof(Closure));
      work = new (memory) Closure{{1, 0, 0, lean::Tag::closure}, run_task, 3, 2, token, work};
    }
    break;
  }
  this_thread.is_in_engine = was_in_engine;
  return work;
}

void follow_lean_tasks(recording::Recording& recording) noexcept {
#define PROFRT_TAKE(name) *static_cast<volatile Word*>(&functions.name) = reinterpret_cast<Word>(name);
  PROFRT_LEAN_TASK_FUNCTIONS(PROFRT_TAKE)
#undef PROFRT_TAKE
  if (functions.lean_task_spawn_core == 0 && lean::profrt_find_lean_in_program != nullptr)
    lean::profrt_find_lean_in_program(functions);
  if (functions.lean_task_spawn_core == 0) return;

  Object* (*volatile const probe)(Token*, Object*, Object*) = run_task;
  task_entry = reinterpret_cast<Word>(probe(nullptr, nullptr, nullptr));
  const lean::Hook hooks[] = {{&functions.lean_task_spawn_core, reinterpret_cast<Word>(spawn_task)},
                              {&functions.lean_task_map_core, reinterpret_cast<Word>(map_task)},
                              {&functions.lean_task_bind_core, reinterpret_cast<Word>(bind_task)}};
  const bool has_all = functions.lean_task_pure != 0 && functions.lean_alloc_object != 0 &&
                       functions.lean_apply_1 != 0 && functions.lean_dec_ref_cold != 0;
  const os::AddressRange code = has_all ? lean::install(hooks) : os::AddressRange();
  follows_lean_tasks = !code.empty();
  if (!follows_lean_tasks) return recording.report(format::Diagnostic::tasks_unfollowed, true);
  recording::Shared& shared = state.recorder.shared;
  (void)shared.code.generated.add(state.names, shared.readers, code, "profrt_lean_detour");
}

void enter_keeping_spawner(context::ThreadContext& thread, const context::Context* captured) noexcept {
  // The context that is put aside keeps it alive.
  const std::string_view spawner = value_of(thread.tags().labels, format::spawner::key);
  thread.enter(state.names, captured);
  (void)thread.set_label(state.names, format::spawner::key, spawner.empty() ? std::nullopt : std::optional(spawner));
}

}  // namespace profrt::process

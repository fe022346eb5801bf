#pragma once

// What the report knows of a language is one table of rules. A rule gives a trait to the frames that match it, and the
// rest of the report asks only for traits. A new language is a folder with its table, and a line in languages.cpp.

#include <cstdint>
#include <span>
#include <string_view>

#include "report/languages/mistake.h"
#include "symbolize/language.h"

namespace profrt::languages {

enum class Trait : std::uint8_t {
  // Whose code it is. With neither, the user's.
  runtime,
  library,
  may_be_derived,   ///< It is a library's if a macro wrote it.
  may_be_implicit,  ///< It is a library's if the compiler wrote it.

  // What is hidden.
  start_up,         ///< At the root of a stack, it runs before the thread's own code.
  hands_over,       ///< Start-up, and so is its caller if that is nameless or an `entry_point`.
  thread_wrapper,   ///< Start-up if it has no source and is next to the root: a program may use the name too.
  entry_point,      ///< A program's `main`.
  entry_wrapper,    ///< Start-up if it calls an `entry_point`: the compiler wrote it.
  glue,             ///< Its time is its caller's, unless it `holds_user_code`.
  holds_user_code,  ///< The user's closure is inlined into it.
  interpreted,      ///< An interpreter ran it.
  interpreter,      ///< Next to an `interpreted` frame, its time is that frame's.
  scheduler,        ///< An executor or a thread pool. Where the user's code runs beneath it, it is hidden.
  shares_work,      ///< It hands part of its caller's work to a pool's other threads.
  enters_context,   ///< What runs beneath it has a region or a context of its own.
  declaration,      ///< Of a file that a proof checker was checking.
  checking_step,    ///< A tactic or a phase in that.
  begins_step,      ///< The frames from the last of those two down to this one only lead up to the step.

  mutex_wait,      ///< A thread that waits here is contending, and not idle.
  condition_wait,  ///< It waits to be told of something: by a condition variable, a semaphore or a channel.
  thread_wait,     ///< It waits for a thread or a task to end.

  // What a thread is for, whose name says nothing.
  runs_main,
  runs_tasks,
  runs_dedicated_task,

  // Benchmark harnesses.
  google_benchmark,
  libtest,
  libtest_loop,     ///< It holds the measured loop.
  libtest_wrapper,  ///< A closure around a benchmark, whose name has lost its path.
  criterion,
  criterion_loop,
  criterion_batched_loop,  ///< It also runs setup.
  batch_routine,           ///< Inlined into a batched loop, it runs the measured code.
  batch_setup,

  count,
};

/// The text that a rule looks at.
enum class Subject : std::uint8_t {
  name,
  full_name,
  module_name,
  module_of_nameless,  ///< The module's name, if the function has none.
  // The rest are known only while a frame is symbolicated, and serve `runtime` and `library`.
  library_path,  ///< Of a module that is not the main program.
  source_path,
  name_without_source,  ///< The name, if there is no debug information. Only its own language's rules are tried.
  count,
};

struct Rule {
  Trait trait;
  Subject subject;
  std::string_view pattern;  ///< In RE2's syntax. It may match anywhere.
};

struct Language {
  symbolize::Language id;
  /// They apply to every frame, since one stack can hold several languages.
  std::span<const Rule> rules;
  std::span<const Mistake> (*mistakes)();
  std::string_view freeing;               ///< A pattern for a tail that frees memory: see mistake.h.
  std::string_view region_api;            ///< For advice.
  std::string_view carrying_advice = {};  ///< How to take a region along, where it does not follow by itself.
  /// A pattern for a line that defines the function `{}`, as a format string. Empty if there is none.
  std::string_view definition = {};
  bool relinks_when_lines_move = true;
  bool has_lines_in_functions = true;  ///< If not, only a frame's candidates say more than its declaration.
};

extern const Language cpp;  ///< With C, and the system's libraries.
extern const Language rust;
extern const Language lean;

}  // namespace profrt::languages

#include <re2/re2.h>

#include <algorithm>

#include "report/model/rewriter.h"
#include "report/transform/shape.h"

namespace profrt::transform {
namespace {

using model::FrameCategory;
using model::Function;
using model::Id;
using model::none;
using model::Profile;

/// Drops the last frame of each stack for which `is_hidden` holds. It is asked once for each, parents first.
template <typename IsHidden>
void hide(Profile& profile, IsHidden is_hidden) {
  model::Rewriter rewriter(profile);
  std::vector<bool> shows_code(profile.stacks.size());
  for (Id id = 0; id < profile.stacks.size(); ++id) {
    const auto [parent, frame] = profile.stacks[id];
    const bool hidden = is_hidden(id);
    rewriter.image[id] = hidden ? rewriter.parent_image(id) : rewriter.push(rewriter.parent_image(id), frame);
    shows_code[id] = (parent != none && shows_code[parent]) ||
                     (!hidden && profile.function_of(id).category != FrameCategory::marker);
  }
  rewriter.finish([&](const model::Sample& sample) {
    const Id id = sample.stack;
    if (shows_code[id] || profile.function_of(id).category == FrameCategory::marker) return rewriter.image[id];
    return rewriter.push(rewriter.image[id], profile.stacks[id].frame);
  });
}

/// The Rust crate's `profrt::region` is none: it runs the user's closure, which is inlined into it.
bool is_hook(const Function& function) {
  if (function.name.starts_with("profrt::region")) return false;
  return function.name.starts_with("profrt::") || function.name.starts_with("profrt_");
}

enum class Stage : std::uint8_t {
  program,
  start_up,
  handover,  ///< Start-up, and so is whatever called it: a stripped `_start`, or the C `main` that rustc writes.
};

Stage stage_of(const Profile& profile, const Function& function) {
  static const RE2 handover(R"(^(__libc_start_main|std::rt::lang_start))");
  static const RE2 start_up(
      // The C library and the loader.
      R"(^(_start|_dl_start(_user|_final)?|_dl_init|call_init|__libc_(start_call_main|csu_init)|start_thread|_*(GI_+)?clone3?)$)"
      // C++ threads, and the wrappers through which they call their function, in libstdc++ and in libc++.
      R"(|^execute_native_thread_routine|^std::(__1::)?(thread::_|__thread_|_*invoke|_Function_handler|function<))"
      R"(|^(void )?std::(__future_base::|call_once|once_flag::)|^_*[gp]thread_once)"
      R"(|^std::(__1::)?(__function::|__async_(assoc_state|func)|_*packaged_task|_Bind|__bind|__apply_functor))"
      // Rust's entry and threads.
      R"(|^std::(rt::|panicking::(try|catch_unwind)|panic::catch_unwind|thread::(Builder|lifecycle|scoped)))"
      R"(|^<?std::(sys|thread)[^ ]*::(thread_start|__rust_begin_short_backtrace|spawn_unchecked))"
      R"(|^__rust_try|^<?(core|alloc)::.*call_once|^<.* as .*FnOnce.*>::call_once)"
      // Lean's threads and task workers.
      R"(|^lean::(lthread|run_thread|task_manager::|task_(map|bind)_fn|(lean_)?io_(as|bind)_task_fn|thread_main))"
      R"(|^lean::mk_thread_proc|^lean_run_main)");
  static const RE2 system_module(R"(^(libc[-.]|libpthread|lib(std)?c\+\+|ld-linux|libprofrt))");
  if (function.nameless) {
    const bool system =
        function.module != none && RE2::PartialMatch(profile.modules[function.module].name, system_module);
    return system ? Stage::start_up : Stage::program;
  }
  if (RE2::PartialMatch(function.name, handover)) return Stage::handover;
  return RE2::PartialMatch(function.name, start_up) ? Stage::start_up : Stage::program;
}

/// Whether `caller` is the C function that Lean writes to call the user's `main`.
bool is_entry_of_lean(const Function& caller, const Function& callee) {
  return callee.name == "main" && &caller != &callee && (caller.name == "main" || caller.name == "run_main");
}

}  // namespace

void hide_functions(Profile& profile, const std::vector<bool>& chosen) {
  std::vector<bool> hidden(profile.stacks.size());
  hide(profile, [&](Id id) -> bool {
    const auto [parent, frame] = profile.stacks[id];
    return hidden[id] =
               chosen[profile.function_id(id)] || (parent != none && hidden[parent] && profile.frames[frame].inlined);
  });
}

void hide_start_up(Profile& profile) {
  const auto stages = for_functions(profile, [&](const Function& function) { return stage_of(profile, function); });
  std::vector<bool> hands_over(profile.stacks.size());
  for (Id id = 0; id < hands_over.size(); ++id) {
    const Id parent = profile.stacks[id].parent;
    if (parent == none) continue;
    if (is_entry_of_lean(profile.function_of(parent), profile.function_of(id))) hands_over[parent] = true;
    if (stages[profile.function_id(id)] != Stage::handover) continue;
    if (profile.function_of(parent).nameless || profile.function_of(parent).name == "main") hands_over[parent] = true;
  }
  std::vector<bool> hidden(profile.stacks.size());
  hide(profile, [&](Id id) -> bool {
    const auto [parent, frame] = profile.stacks[id];
    if (parent != none && !hidden[parent]) return false;
    // Rust built with line tables alone gives inlined functions no path to know them by.
    const Function& function = profile.function_of(id);
    const bool pathless = function.category != FrameCategory::user && function.name.find("::") == std::string::npos;
    const bool part_of_caller = parent != none && profile.frames[frame].inlined && pathless;
    return hidden[id] = hands_over[id] || part_of_caller || stages[profile.function_id(id)] != Stage::program;
  });
}

void hide_glue(Profile& profile, bool keep_roots) {
  static const RE2 apply(R"(lean_apply_(\d+|n|m)(@plt)?)");
  const auto glue = for_functions(
      profile, [](const Function& function) { return is_hook(function) || RE2::FullMatch(function.name, apply); });
  std::vector<bool> hidden(profile.stacks.size());
  hide(profile, [&](Id id) -> bool {
    const auto [parent, frame] = profile.stacks[id];
    if (parent == none) return hidden[id] = !keep_roots && glue[profile.function_id(id)];
    const bool part_of_caller =
        profile.frames[frame].inlined && profile.function_of(id).category != FrameCategory::user;
    return hidden[id] = glue[profile.function_id(id)] || (hidden[parent] && part_of_caller);
  });
}

void hide_lean_interpreter(Profile& profile) {
  const auto interpreted = for_functions(profile, [&](const Function& function) {
    return function.module != none && profile.modules[function.module].name == model::lean_interpreter_module;
  });
  if (std::ranges::count(interpreted, true) == 0) return;
  // Lean's shared library is stripped, and there these have no names.
  static const RE2 names(R"(^lean::(ir::|curry$)|^std::(__1::)?(_Function_handler|function|__function))");
  const auto machinery = for_functions(profile, [&](const Function& function) {
    if (!function.nameless) return RE2::PartialMatch(function.name, names);
    return function.module != none && profile.modules[function.module].name.starts_with("libleanshared");
  });

  model::Rewriter rewriter(profile);
  const auto function_at = [&](Id image) { return profile.frames[rewriter.new_stack(image).frame].function; };
  for (Id id = 0; id < profile.stacks.size(); ++id) {
    const Id function = profile.function_id(id);
    Id parent = rewriter.parent_image(id);
    while (interpreted[function] && parent != none && machinery[function_at(parent)]) {
      parent = rewriter.new_stack(parent).parent;
    }
    const bool hidden = machinery[function] && parent != none && interpreted[function_at(parent)];
    rewriter.image[id] = hidden ? parent : rewriter.push(parent, profile.stacks[id].frame);
  }
  rewriter.finish();
}

void charge_to_user(Profile& profile, bool keep_roots) {
  hide(profile, [&](Id id) {
    const FrameCategory category = profile.function_of(id).category;
    return (category == FrameCategory::library || category == FrameCategory::runtime) &&
           !(keep_roots && profile.stacks[id].parent == none);
  });
}

}  // namespace profrt::transform

#include "report/languages/rules.h"

#include <array>

namespace profrt::languages {
namespace {

using enum Subject;

constexpr auto rules = std::to_array<Rule>({
    {Trait::runtime, name, R"(^lean(_|::))"},
    {Trait::library, library_path, R"(/lib/lean/)"},
    {Trait::library, source_path, R"(/\.lake/packages/|/(src|lib)/lean/)"},
    {Trait::library, name_without_source,
     R"(^(Lean|Std|Lake|Init|IO|List|Array|String|Nat|Int|ByteArray|Option|Task)[. ]|\[at )"},

    {Trait::entry_wrapper, name, R"(^(run_)?main$)"},
    {Trait::start_up, name, R"(^lean::(lthread|run_thread|mk_thread_proc|thread_main)|^lean_run_main)"},
    {Trait::start_up, name, R"(^lean::(task_manager::|task_(map|bind)_fn|(lean_)?io_(as|bind)_task_fn))"},
    {Trait::glue, name, R"(^(lean_apply_(\d+|n|m)(@plt|@veneer)?|lean::curry)$)"},
    {Trait::glue, name, R"(^lean::(lean_)?io_(as|bind)_task_fn)"},
    {Trait::glue, name,
     R"(^((ReaderT|StateT|StateRefT'|ExceptT|OptionT|EStateM|EST|ST)\.(bind|bindCont|map|pure|lift|seq\w*|instMonad\w*)(\.|$)|instMonad))"},
    {Trait::glue, name, R"(^(lean_profileit|Lean\.profileit))"},

    {Trait::declaration, module_name, R"(^\[lean file\]$)"},
    {Trait::checking_step, module_name, R"(^\[lean step\]$)"},
    {Trait::library, module_name, R"(^\[lean step\]$)"},
    {Trait::begins_step, module_name, R"(^libprofrt-lean-checker)"},

    {Trait::thread_wait, name, R"(^lean_(task_get|io_wait)|^lean::task_manager::wait_)"},

    {Trait::interpreted, module_name, R"(^\[lean interpreter\]$)"},
    {Trait::interpreter, name, R"(^lean::ir::|^std::(__1::)?(_Function_handler|function|__function))"},
    // Lean's shared library is stripped.
    {Trait::interpreter, module_of_nameless, R"(^libleanshared)"},

    // A thread runs a lambda of the function that spawned it, which the spawning thread does not.
    {Trait::runs_main, full_name, R"(lean_run_main.*(lambda|\$_))"},
    {Trait::runs_tasks, full_name, R"(^lean::task_manager::run_task|lean::task_manager::spawn_worker.*(lambda|\$_))"},
    {Trait::runs_dedicated_task, full_name, R"(lean::task_manager::spawn_dedicated_worker.*(lambda|\$_))"},
});

}  // namespace

// Lake leaves a binary alone when an edit only moves its lines.
const Language lean{.id = symbolize::Language::lean,
                    .rules = rules,
                    .mistakes = lean_mistakes,
                    .freeing = "lean_(dec_ref_cold|del_core|free_)",
                    .region_api = "Profrt.region or Profrt.pureRegion, from the profrt package",
                    .relinks_when_lines_move = false,
                    .has_lines_in_functions = false};

}  // namespace profrt::languages

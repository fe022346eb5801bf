#include <doctest/doctest.h>

#include "symbolize/demangle.h"

using namespace profrt::symbolize;

TEST_CASE("a Lean symbol gives the name as Lean prints it") {
  const std::pair<const char*, const char*> pairs[] = {
      {"lp_work__load_Work_Expr_eval", "Work.Expr.eval"},
      {"lp_my_x2dpkg_f", "f"},
      {"lp_3d_f", "f"},
      {"l_List_find_x3f___redArg", "List.find?._redArg"},
      {"lp_p_Work_00_u03b1_u03b2_u2081", "Work.αβ₁"},
      {"lp_p_Work_00_U0001d53d__mul", "Work.𝔽_mul"},
      {"lp_p_Work_002fast", "Work.«2fast»"},
      {"lp_p_Work_00x27", "Work.x27"},
      {"lp_p_Work_my_x20fn_x3b_x20with_x2edots", "Work.«my fn; with.dots»"},
      {"lp_p___private_Main_0__Work_secret__helper___00__boxed", "_private.Main.0.Work.secret_helper_._boxed"},
      {"l_initFn_00___x40_M_12____hygCtx___hyg_2_", "initFn._@.M.12._hygCtx._hyg.2"},
      {"_init_l_table___closed__1", "table._closed_1 [init]"},
      {"_lean_main", "main"},
  };
  for (const auto& [symbol, name] : pairs) CHECK(demangle(symbol).full_name == name);
}

TEST_CASE("a short Lean name has no private prefix, hygiene or wrapper marks") {
  CHECK(demangle("lp_p___private_Main_0__Work_wordOf___redArg___boxed").name == "Work.wordOf");
  CHECK(demangle("l_initFn___lam__1_00___x40_M_12____hygCtx___hyg_2____boxed").name == "initFn._lam_1");
}

TEST_CASE("a specialization keeps its site, and its lambdas stay distinct") {
  CHECK(demangle("l_repeatM_erased___at___00Work_collatz_spec__0___redArg").name ==
        "repeatM.erased [at Work.collatz #0]");
  CHECK(demangle("l_f___at___00g___at___00__private_M_0__site_spec__0_spec__3___lam__1").name ==
        "f._lam_1 [at site #0.3]");
  CHECK(demangle("l_f___lam__0").name != demangle("l_f___lam__1").name);
}

TEST_CASE("the schemes of older Lean releases are read") {
  CHECK(demangle("l_List_map___at_Work_run___spec__1___rarg").full_name == "List.map._at.Work.run._spec_1._rarg");
  CHECK(demangle("l_List_map___at___private_M_0__run___spec__1___lambda__2").name == "List.map._lambda_2 [at run #1]");
  CHECK(demangle("l_List_map___at___Work_run_spec__1").full_name == "List.map._at_.Work.run.spec_1");
  CHECK(demangle("l_List_map___at_____private_M_0__run_spec__1").name == "List.map [at run #1]");
  CHECK(demangle("l_Lean_initFn____x40_Lean_Attr___hyg_41_").full_name == "Lean.initFn._@.Lean.Attr._hyg.41");
  CHECK(demangle("l_Work__u03b1_u03b2").full_name == "Work.αβ");
}

TEST_CASE("where a symbol was found decides whether it is Lean's") {
  CHECK(demangle("l_foo", LanguageHint::not_lean).name == "l_foo");
  CHECK(demangle("l_foo", LanguageHint::lean).name == "foo");
  CHECK(demangle("initialize_Init_Data", LanguageHint::lean).name == "Init.Data [module init]");
  CHECK(demangle("runtime_initialize_Init_Data").full_name == "Init.Data [runtime module init]");
}

#include <doctest/doctest.h>

#include "symbolize/demangle.h"
#include "symbolize/demanglers/demanglers.h"

using namespace profrt::symbolize;

TEST_CASE("a Fortran module procedure is named by its module") {
  CHECK(demangle("__heat_solver_MOD_relax").name == "heat_solver::relax");
  CHECK(demangle("__heat_solver_MOD_relax").language == Language::fortran);
  CHECK(demangle("__heat_solver_MOD_relax.constprop.0.isra.0").name == "heat_solver::relax");
  CHECK(demangle("__heat_solver_MOD_relax._omp_fn.1").name == "heat_solver::relax._omp_fn.1");
  CHECK(demangle("__heat.details_MOD_helper").name == "heat.details::helper");
  CHECK(demangle("__heat.details_MOD_helper._omp_fn.0").name == "heat.details::helper._omp_fn.0");
  CHECK(demangle("__heat_MOD___copy_heat_Grid").name == "heat::__copy_heat_Grid");
}

TEST_CASE("a name that could be C's is not taken for Fortran's, Pascal's or Ada's") {
  for (const char* const name : {"relax_", "MAIN__", "sweep.0", "BN_MOD_exp", "__BN_MOD_exp", "__bn_MOD_EXP",
                                 "___MOD_a", "__a_MOD_", "__a._MOD_b", "geo__area", "_$$_", "A_$$_", "a$b"}) {
    CHECK(demangle(name).name == name);
  }
}

TEST_CASE("a Free Pascal name keeps its unit and scopes, and loses its types") {
  CHECK(demangle("SHAPES_$$_PLAIN").full_name == "SHAPES.PLAIN");
  CHECK(demangle("P$PROG_$$_DOIT$LONGINT$SHORTSTRING").full_name == "PROG.DOIT(LONGINT, SHORTSTRING)");
  CHECK(demangle("SHAPES$_$TMESH_$__$$_AREA$LONGINT$$DOUBLE").name == "SHAPES.TMESH.AREA");
  CHECK(demangle("SHAPES$_$TMESH_$__$$_AREA$LONGINT$$DOUBLE").full_name == "SHAPES.TMESH.AREA(LONGINT): DOUBLE");
  CHECK(demangle("SHAPES$_$TMESH_$_AREA$LONGINT$$DOUBLE_$$_NESTED$LONGINT$$DOUBLE").name == "SHAPES.TMESH.AREA.NESTED");
  CHECK(demangle("SYSTEM_$$_SYSGETHEAPSTATUS$$THEAPSTATUS").full_name == "SYSTEM.SYSGETHEAPSTATUS: THEAPSTATUS");
  CHECK(demangle("SYSTEM_$$_$assign$WORD$$OLEVARIANT").name == "SYSTEM.operator assign");
}

TEST_CASE("a name that DWARF says is Ada's is decoded") {
  CHECK(decode_ada("sums__inner_math__twice").name == "sums.inner_math.twice");
  CHECK(decode_ada("sums__inner_math__twice__2").name == "sums.inner_math.twice");
  CHECK(decode_ada("sums__inner_math__twice__2").full_name == "sums.inner_math.twice#2");
  CHECK(decode_ada("sums__Oadd").name == "sums.\"+\"");
  CHECK(decode_ada("sums__workerTKB").name == "sums.worker");
  CHECK(decode_ada("sums__inner__stepXnb").name == "sums.inner.step");
  CHECK(decode_ada("sums__B_1__step").name == "sums.step");
  CHECK(decode_ada("ada_main___elabb").name == "ada_main'Elab_Body");
  CHECK(decode_ada("sums___finalizer").name == "sums___finalizer");
}

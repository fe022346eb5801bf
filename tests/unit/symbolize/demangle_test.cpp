#include "symbolize/demangle.h"

#include <doctest/doctest.h>

#include <random>

using namespace profrt::symbolize;

namespace {

std::string brief(std::string_view symbol) { return demangle(symbol).name; }
std::string whole(std::string_view symbol) { return demangle(symbol).full_name; }

}  // namespace

TEST_CASE("a C++ name keeps its scopes and loses its parameters and return type") {
  CHECK(brief("_ZNK3geo4Mesh4areaEif") == "geo::Mesh::area");
  CHECK(whole("_ZNK3geo4Mesh4areaEif") == "geo::Mesh::area(int, float) const");
  CHECK(brief("_ZN3geo3sumIiEET_S1_") == "geo::sum<int>");
  CHECK(brief("_ZN12_GLOBAL__N_14stepEv") == "(anonymous namespace)::step");
  CHECK(brief("_Z4nameB5cxx11v") == "name");
  CHECK(brief("_ZThn8_N1B3runEi") == "non-virtual thunk to B::run");
  CHECK(demangle("_Z1fv").language == Language::cpp);
}

TEST_CASE("long C++ template arguments are dropped") {
  CHECK(brief("_ZNSt6vectorISt4pairIllESaIS1_EE9push_backERKS1_") == "std::vector<...>::push_back");
  CHECK(brief("_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendEPKc") == "std::string::append");
}

TEST_CASE("an operator's brackets are not taken for arguments") {
  CHECK(brief("_ZN1AclEi") == "A::operator()");
  CHECK(brief("_ZN1AlsEi") == "A::operator<<");
  CHECK(brief("_ZN1AltIiEEbT_") == "A::operator<<int>");
  CHECK(brief("_ZN1AlsIiEEbT_") == "A::operator<<<int>");
  CHECK(brief("_ZN1AptEv") == "A::operator->");
  CHECK(brief("_Znwm") == "operator new");
}

TEST_CASE("two lambdas of one C++ function stay distinct") {
  CHECK(brief("_ZZNK1A3runEiENKUliE_clEi") == "A::run::'lambda'::operator()");
  CHECK(brief("_ZZNK1A3runEiENKUliE0_clEi") == "A::run::'lambda0'::operator()");
}

TEST_CASE("a clone or a cold part is its parent function") {
  for (const std::string suffix : {".cold", ".cold.1", ".isra.0", ".constprop.3.isra.0.cold", ".part.0", ".llvm.8812",
                                   ".localalias", ".lto_priv.0", ".__uniq.123.llvm.4"}) {
    CAPTURE(suffix);
    CHECK(whole("parse" + suffix) == "parse");
    CHECK(whole("_Z5parsev" + suffix) == "parse()");
    CHECK(whole("_ZN3app5parse17h0123456789abcdefE" + suffix) == "app::parse");
    CHECK(whole("l_App_parse" + suffix) == "App.parse");
  }
  CHECK(whole("_ZN3app5parse17h0123456789abcdefE.27") == "app::parse");
}

TEST_CASE("a suffix that names other code is kept") {
  CHECK(brief("_Z5solvev._omp_fn.0") == "solve._omp_fn.0");
  CHECK(brief("_Z5solvev.avx2") == "solve.avx2");
  CHECK(brief("runtime.init.0") == "runtime.init.0");
}

TEST_CASE("a legacy Rust name loses its hash and its escapes") {
  CHECK(brief("_ZN8workload10copy_inner17h5d3b1c0e9a7f2468E") == "workload::copy_inner");
  CHECK(whole("_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE") == "app::main::{{closure}}");
  CHECK(brief("_ZN51_$LT$$u5b$T$u3b$$u20$N$u5d$$u20$as$u20$app..Sum$GT$3sum17h0123456789abcdefE") ==
        "<[T; N] as app::Sum>::sum");
  CHECK(demangle("_ZN3app4main17h0123456789abcdefE").language == Language::rust);
}

TEST_CASE("long Rust generics lose their modules, and then everything") {
  CHECK(brief("_RINvCs1_3app4sortjE") == "app::sort<usize>");
  CHECK(whole("_RINvCs1_3app4sortjE") == "app::sort::<usize>");
  CHECK(brief("_RINvCs1_3app4sortINtNtCs2_5alloc3vec3VecNtNtCs2_5alloc6string6StringEE") == "app::sort<Vec<String>>");
  CHECK(brief("_RINvCs1_3app4sortTjjjjjjjjEE") == "app::sort<...>");
}

TEST_CASE("an OCaml name has dots, and only an anonymous function keeps its stamp") {
  CHECK(brief("camlStdlib__List__map_236") == "Stdlib.List.map");
  CHECK(whole("camlStdlib__List__map_236") == "Stdlib.List.map_236");
  CHECK(brief("camlStdlib__List.map_236") == "Stdlib.List.map");
  CHECK(brief("camlDune__exe__Main__fun_81") == "Main.fun_81");
  CHECK(brief("camlStdlib__$40_196") == "Stdlib.@");
  CHECK(brief("camlMain__entry") == "Main.entry");
  CHECK(demangle("camlMain__entry").language == Language::ocaml);
}

TEST_CASE("a D name follows back references and templates") {
  CHECK(whole("_D3app4Grid4walkMxFNaNbmAyaZm") == "app.Grid.walk(ulong, immutable(char)[]) const");
  CHECK(brief("_D3app4Grid4walkMxFNaNbmAyaZm") == "app.Grid.walk");
  CHECK(whole("_D3app__T3sumTiZQhFAiZi") == "app.sum!(int).sum(int[])");
  CHECK(brief("_D3app__T3sumTiZQhFAiZi") == "app.sum!(int)");
  CHECK(brief("_D3app__T3tagVAyaa2_6869ZQqFZv") == "app.tag!(\"hi\")");
  CHECK(brief("_D3app5outerFiZ5innerMFZv") == "app.outer.inner");
  CHECK(brief("_DThn16_3app1C3runMFZv") == "thunk to app.C.run");
  CHECK(brief("_Dmain") == "D main");
}

TEST_CASE("a C name that only looks mangled is left alone") {
  for (const char* const name :
       {"_Zero",   "_Z",         "_Run", "_R",         "_DYNAMIC",          "_D",           "_D3d",
        "_D2Init", "_D3foo_bar", "_DTi", "caml_alloc", "camlCase",          "camlFoo__bar", "camel__x_1",
        "l_",      "lp_solve",   "l_3d", "l_foo_",     "initialize_Tables", "_init_tables"}) {
    CAPTURE(name);
    CHECK(whole(name) == name);
    CHECK(demangle(name).language == Language::c_or_unknown);
  }
}

TEST_CASE("the filter changes symbols and nothing else") {
  CHECK(demangle_text("at _Z1fi+0x10 (l_A_b___boxed), _Znwm@plt.\n\xff x.part.1 ... _Z1fi.", NameStyle::shortened) ==
        "at f+0x10 (A.b), operator new@plt.\n\xff x.part.1 ... f.");
  CHECK(demangle_text("\t_Z1fi;l_A_b___boxed", NameStyle::exact) == "\tf(int);A.b._boxed");
  CHECK(demangle_text("‘_Z1fi’ _Z3féi", NameStyle::exact) == "‘f(int)’ fé(int)");
}

TEST_CASE("a symbol that is endless, deep or too long is left alone") {
  for (const std::string& symbol : {std::string("_D1aFAQbZv"), "_D1aF" + std::string(9000, 'A') + "iZv",
                                    "_Z1f" + std::string(longest_symbol, 'P') + "i"}) {
    CHECK(whole(symbol) == symbol);
  }
}

TEST_CASE("a damaged symbol still gets a name") {
  const std::string seeds[] = {"_D3app__T3tagVAyaa2_6869ZQqFZv",
                               "_ZZNK1A3runEiENKUliE0_clEi.cold",
                               "_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE",
                               "camlStdlib__$40_196",
                               "lp_a__b___private_M_0__f___at___00g_00___x40_M___hyg_1__spec__0___lam__0",
                               "runtime_initialize_a_B"};
  constexpr std::string_view alphabet = "_0129ZQTFSAxuU$.aE";
  std::mt19937 random(7);
  for (int round = 0; round < 30000; ++round) {
    std::string symbol = seeds[random() % std::size(seeds)];
    for (int edit = 0; edit < 2; ++edit) {
      symbol.replace(1 + random() % (symbol.size() - 1), random() % 4, random() % 3,
                     alphabet[random() % alphabet.size()]);
    }
    if (whole(symbol).empty()) FAIL(symbol);
  }
}

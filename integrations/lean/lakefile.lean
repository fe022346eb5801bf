import Lake
open Lake DSL System

package profrt where
  version := v!"0.1.0"

-- An `extern_lib`, because `moreLinkObjs` needs Lean 4.19.
extern_lib bindings pkg := do
  let source ← inputTextFile (pkg.dir / "bindings.c")
  let includes := #["-I", (← getLeanIncludeDir).toString]
  let object ← buildLeanO (pkg.buildDir / "bindings.o") source includes #["-O2", "-fPIC", "-DLEAN_EXPORTING"]
  buildStaticLib (pkg.buildDir / "lib" / nameToStaticLib "profrt_lean") #[object]

/-- A `module` can import only modules, and Lean before 4.27 cannot read one. So `plain` has a copy that is no module. -/
def hasModules : Bool := Lean.version.major > 4 || Lean.version.minor ≥ 27

/-- Precompiled, so that `#eval` and tactics can call the bindings too. -/
@[default_target]
lean_lib Profrt where
  srcDir := if hasModules then "." else "plain"
  precompileModules := true

import Lake
open Lake DSL System

package profrt where
  version := v!"0.1.0"

input_file bindingsSource where
  path := "bindings.c"
  text := true

target bindings pkg : FilePath := do
  let includes := #["-I", (← getLeanIncludeDir).toString]
  buildLeanO (pkg.buildDir / "bindings.o") (← bindingsSource.fetch) includes #["-O2", "-fPIC"]

/-- Precompiled, so that `#eval` and tactics can call the bindings too. -/
@[default_target]
lean_lib Profrt where
  precompileModules := true
  moreLinkObjs := #[bindings]

import Lean
open Lean

/-- Interprets the `main` of a file, as `lean --run` would. -/
unsafe def main (arguments : List String) : IO Unit := do
  let path := arguments.head!
  initSearchPath (← findSysroot)
  enableInitializersExecution
  let some env ← Elab.runFrontend (← IO.FS.readFile path) {} path `Script | throw (.userError "it has errors")
  let run ← IO.ofExcept (env.evalConst (List String → IO Unit) {} `main (checkMeta := false))
  run arguments.tail

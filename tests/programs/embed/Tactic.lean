import Lean
open Lean Elab Tactic

@[noinline] def burn (rounds seed : Nat) : Nat :=
  match rounds with
  | 0 => seed
  | rounds + 1 => burn rounds ((seed * 31 + 7) % 1000003)

@[noinline] def evaluated (rounds : Nat) : Nat := burn rounds 1 + 1

#eval evaluated 1000000

@[noinline] def ponder (rounds : Nat) : Nat := burn rounds 2 + 1

elab "slow_trivial" : tactic => do
  if ponder (1000000 + (← getGoals).length) == 0 then throwError "impossible"
  evalTactic (← `(tactic| trivial))

example : True := by slow_trivial

@[noinline] def inner (rounds : Nat) : Nat := burn rounds 3 + 1

-- The command runs in one interpreter, and the `#eval` that it elaborates in another.
@[noinline] def outer : Command.CommandElabM Unit := do
  Command.elabCommand (← `(#eval inner 1000000))
  logInfo "done"

elab "#nested" : command => do
  outer
  logInfo "all done"

#nested

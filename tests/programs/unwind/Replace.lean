import Lean.Data.AssocList

/-! `AssocList.replace` is compiled, recurses once for each entry, and calls back into the interpreter. -/

@[noinline] def burn (rounds seed : Nat) : Nat :=
  match rounds with
  | 0 => seed
  | rounds + 1 => burn rounds ((seed * 31 + 7) % 1000003)

@[noinline] def isSame (a b : Nat) : Bool := a == b && burn 1000000 a != 1000003

@[noinline] def replaceLast (entries : Lean.AssocList Nat Nat) : Nat :=
  (@Lean.AssocList.replace _ _ ⟨isSame⟩ 0 1 entries).foldl (fun sum _ value => sum + value) 0

def main (arguments : List String) : IO Unit :=
  IO.println (replaceLast ((5000 + arguments.length).fold (fun key _ rest => .cons key 0 rest) .nil))

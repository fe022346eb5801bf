/-! Each part spends its time in `burn`, which it reaches in its own way. -/

@[noinline] def burn (rounds seed : Nat) : Nat :=
  match rounds with
  | 0 => seed
  | rounds + 1 => burn rounds ((seed * 31 + 7) % 1000003)

@[noinline] def slowlyBefore (a b : Nat) : Bool := burn 300 a < burn 300 b

/-- Compiled code calls back into the interpreter. -/
@[noinline] def sortAll (size : Nat) : Nat := ((List.range size).mergeSort slowlyBefore).length

@[noinline] def onWorker (rounds : Nat) : Nat := burn rounds 1 + 1

@[noinline] def descend (rounds : Nat) : Nat → Nat
  | 0 => burn rounds 2 + 1
  | depth + 1 => descend rounds depth + 1

@[noinline] private def Odd.«name with spaces».α₁_𝔸' (_unused : Nat) (rounds : Nat) : Nat := burn rounds 3 + 1

@[noinline] def constant : Nat := burn 500000 4 + 1

def main (arguments : List String) : IO Unit := do
  let rounds := 500000 + arguments.length
  IO.println (sortAll (200 + arguments.length))
  IO.println (Task.spawn fun _ => onWorker rounds).get
  IO.println (descend (8 * rounds) 20000)
  IO.println (Odd.«name with spaces».α₁_𝔸' rounds rounds)
  IO.println constant

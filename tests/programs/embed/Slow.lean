def slowFib : Nat → Nat
  | 0 => 0
  | 1 => 1
  | n + 2 => slowFib (n + 1) + slowFib n

def main (arguments : List String) : IO Unit :=
  IO.println (slowFib arguments.head!.toNat!)

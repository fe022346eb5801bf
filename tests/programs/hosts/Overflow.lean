/-! Overflows its stack. -/

partial def descend (depth : Nat) : Nat :=
  if depth == 0 then 0 else descend (depth + 1) % 7 + depth

def main (arguments : List String) : IO Unit :=
  IO.println (descend (arguments.length + 1))

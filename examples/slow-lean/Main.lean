import Std.Data.HashMap

/-! Groups numbers by how many prime factors they have. It is slow on purpose: docs/guide-lean.md fixes it. -/

partial def factorCount (n : Nat) (divisor := 2) : Nat :=
  if divisor * divisor > n then 1
  else if n % divisor == 0 then 1 + factorCount (n / divisor) divisor
  else factorCount n (divisor + 1)

def groupNumbers (limit : Nat) : Std.HashMap Nat (Array Nat) := Id.run do
  let mut groups := {}
  for n in [2:limit] do
    let key := factorCount n
    groups := groups.insert key ((groups.getD key #[]).push n)
  return groups

def main (arguments : List String) : IO Unit := do
  let limit := (arguments.headD "120000").toNat!
  let primes := (groupNumbers limit).getD 1 #[]
  IO.println s!"{primes.size} primes below {limit}"

/-! Each definition has its work on the lines that are marked. The argument says which to run. -/

@[noinline] def churn (n : Nat) : Nat :=
  (n.fold (fun _ _ (s : UInt64) => (s * (6364136223846793005 : UInt64) + 1) ^^^ (s >>> (7 : UInt64))) 1).toNat % 7

@[noinline] def light (n : Nat) : Nat := n % 5 + 1

@[noinline] def threeLoops (n : Nat) : Nat := Id.run do
  let mut total := 0
  for i in [0:10] do
    total := total + light i
  for i in [0:20] do -- second loop
    total := total + light (i + total)
    total := total + churn (n + i) -- threeLoops works
  for i in [0:30] do
    total := total * light i % 1000
  return total

@[noinline] def nested (n : Nat) : Nat := Id.run do
  let mut total := 0
  for i in [0:4] do -- outer loop
    total := total + light i
    for j in [0:5] do -- inner loop
      total := total + churn (n + i + j) -- nested works
  return total

@[noinline] def searching (n : Nat) (items : Array Nat) : Nat := Id.run do
  let mut total := 0
  for item in items do
    total := total + light item
  let found := items.find? fun item => churn (n + item) > 9 -- searching works
  return total + found.getD 0

@[noinline] def twice (n : Nat) : Nat :=
  let first := churn (n % 100)
  let second := light first
  second + churn (20 * n + second) -- twice works

@[noinline] def applied (work : Nat → Nat) : Nat := work 1 + work 2

@[noinline] def lambdas (n : Nat) : Nat :=
  let first := applied fun k => light (n + k) + 1
  first + applied fun k => churn (10 * n + k) + first -- lambdas works

structure Weight where
  value : Nat

instance : Add Weight where
  add left right := ⟨churn (left.value + right.value) + 1⟩

@[noinline] def adding (n : Nat) : Nat :=
  let small := churn (n % 100)
  let sum : Weight := ⟨10 * n⟩ + ⟨10 * n + small⟩ -- adding works
  sum.value + light small

def main (arguments : List String) : IO Unit := do
  let n := 2000000 + arguments.length
  IO.println <| match arguments.headD "" with
    | "threeLoops" => threeLoops n
    | "nested" => nested n
    | "searching" => searching n (Array.range 20)
    | "twice" => twice n
    | "lambdas" => lambdas n
    | _ => adding n

module
import Profrt
meta import Profrt

/-! Each function burns CPU in one context, which the test knows by the function's name. -/

@[noinline] def churn (n : Nat) : UInt64 :=
  n.fold (fun _ _ (s : UInt64) => (s * (6364136223846793005 : UInt64) + 1) ^^^ (s >>> (7 : UInt64))) 1

@[noinline] def scopedWork (n : Nat) := churn n + 1
@[noinline] def restored (n : Nat) := churn n + 2
@[noinline] def inTask (n : Nat) := churn n + 3
@[noinline] def inPureTask (n : Nat) := churn n + 4
@[noinline] def removed (n : Nat) := churn n + 6

def burn (work : Nat → UInt64) (n : Nat) : IO Unit := do IO.println (← IO.lazyPure fun _ => work n)

#eval (Profrt.withLabel "while" "elaborating" (pure 1) : IO Nat)

public def main (arguments : List String) : IO Unit := do
  let n := 50000000 + arguments.length
  Profrt.setLabel "tenant" "main"
  try Profrt.withLabel "tenant" "scoped" do
    burn scopedWork n
    throw (IO.userError "ends the label")
  catch _ => burn restored n

  let context ← Profrt.region "shared" do
    IO.ofExcept (← IO.wait (← IO.asTask (burn inTask n)))
    IO.println (← IO.lazyPure fun _ => (Task.spawn fun _ => inPureTask n).get)
    Profrt.Context.current
  let task ← IO.asTask <| context.run do
    Profrt.removeLabel "tenant"
    burn removed n
  IO.ofExcept (← IO.wait task)

/-! Tasks of each kind. The argument says which to make. -/

@[noinline] def churn (n : Nat) : Nat :=
  (n.fold (fun _ _ (s : UInt64) => (s * (6364136223846793005 : UInt64) + 1) ^^^ (s >>> (7 : UInt64))) 1).toNat % 7

@[noinline] def spread (n : Nat) : Nat :=
  ((List.range 4).map fun k => Task.spawn fun _ => churn (n + k)).foldl (· + ·.get) 0

@[noinline] def cheapPhase (n : Nat) : IO Unit := IO.println (spread n)
@[noinline] def costlyPhase (n : Nat) : IO Unit := IO.println (spread (4 * n))

@[noinline] def mapping (n : Nat) : IO Nat := do
  let gate ← IO.Promise.new (α := Nat)
  let task := gate.result!.map fun k => churn (n + k)
  gate.resolve 1
  return (← IO.wait task) + 1

@[noinline] def binding (n : Nat) : IO Nat := do
  let task ← IO.bindTask (Task.spawn fun _ => n) fun k => IO.asTask (prio := .dedicated) (IO.lazyPure fun _ => churn k)
  return (← IO.ofExcept (← IO.wait task)) + 1

/-- Each task spawns the next. -/
partial def relay (left : Nat) : BaseIO (Task Nat) := do
  if left == 0 then return .pure 0
  BaseIO.bindTask (Task.spawn fun _ => churn (50000 + left)) fun _ => relay (left - 1)

/-- Its tasks wait for a promise that nobody keeps, and are dropped before they run. -/
@[noinline] def dropping (n : Nat) : IO Nat := do
  let gate ← IO.Promise.new (α := Nat)
  let task := gate.result?.map fun _ => churn n
  return (← IO.hasFinished task).toNat + (← IO.hasFinished gate.result?).toNat

/-- Spawns a task at each level on the way down, and the costly one at the bottom. -/
@[noinline] def descend (n : Nat) : Nat → List (Task Nat)
  | 0 => [Task.spawn fun _ => churn n]
  | depth + 1 => let task := Task.spawn fun _ => depth + n; task :: descend n depth

@[noinline] def firstDescent (n : Nat) : IO Unit := IO.println ((descend n 20000).foldl (· + ·.get) 0)
@[noinline] def secondDescent (n : Nat) : IO Unit := IO.println ((descend (3 * n) 20000).foldl (· + ·.get) 1)

/-- The same stack but for its caller: first a burst of small tasks, and at once a costly one. -/
@[noinline] def below (work : Nat → Nat) (tasks : Nat) : Nat → List (Task Nat)
  | 0 => (List.range tasks).map fun k => Task.spawn fun _ => work k
  | depth + 1 => Task.pure depth :: below work tasks depth

@[noinline] def burst (n : Nat) : IO (List (Task Nat)) := IO.lazyPure fun _ => below (· + n) 5000 300
@[noinline] def afterBurst (n : Nat) : IO (List (Task Nat)) := IO.lazyPure fun _ => below (churn <| n + ·) 1 300

def main (arguments : List String) : IO Unit := do
  let n := (arguments.getD 1 "20000000").toNat!
  match arguments.headD "" with
  | "phases" => cheapPhase n; costlyPhase n
  | "kinds" => IO.println ((← mapping (4 * n)) + (← binding (4 * n)))
  | "deep" => firstDescent n; secondDescent n
  | "burst" => IO.println (((← burst n) ++ (← afterBurst n)).foldl (· + ·.get) 0)
  | "lists" => IO.println (← IO.wait (Task.spawn fun _ => (List.range n).length))
  | "relay" => IO.println (← IO.wait (← relay 2000))
  | _ =>
    let mut total := 0
    -- Two places in turn, so that no two tasks in a row share their spawner.
    for i in [0:n] do total := total + (← dropping i) + (← dropping (i + 1))
    IO.println total

/-! Each mistake, and its fix. The argument names a definition. -/

@[noinline] def history (rounds : Nat) : Nat := Id.run do
  let mut cells := Array.replicate 5000 0
  let mut total := 0
  for round in [0:rounds * 100] do
    let before := cells
    cells := cells.set! (round % 5000) round -- shared-copy
    total := total + before[(round * 3) % 5000]!
  return total

@[noinline] def historyFixed (rounds : Nat) : Nat := Id.run do
  let mut cells := #[]
  for round in [0:rounds * 30000] do
    cells := cells.push round
  return cells.size

@[noinline] def mixing (rounds : Nat) : Nat :=
  let multiplier := rounds + 2 ^ 62
  let modulus := rounds + 2 ^ 61
  (rounds * 5000).fold (fun _ _ state => state * multiplier % modulus) 1 -- bignum

@[noinline] def mixingFixed (rounds : Nat) : Nat :=
  ((rounds * 200000).fold (fun _ _ (state : UInt64) => state * 6364136223846793005 + 1) 1).toNat

@[noinline] def factorial (rounds : Nat) : Nat :=
  ((rounds * 150).fold (fun i _ product => product * (i + 1)) 1).log2

@[noinline] def halve (values : Array UInt64) : Array UInt64 := values.map (· / 2 + 7) -- boxing

@[noinline] def halving (rounds : Nat) : Nat :=
  (rounds.fold (fun _ _ values => halve values) (Array.replicate 50000 9)).size

@[noinline] def queueing (rounds : Nat) : Nat :=
  ((rounds * 40).fold (fun i _ queue => queue ++ [i]) []).length -- append

@[noinline] def queueingFixed (rounds : Nat) : Nat :=
  ((rounds * 10000).fold (fun i _ queue => i :: queue) []).reverse.length

@[noinline] def prefixing (rounds : Nat) : Nat :=
  ((rounds * 250).fold (fun i _ text => toString i ++ text) "").length -- append

@[noinline] def prefixingFixed (rounds : Nat) : Nat :=
  ((rounds * 30000).fold (fun i _ text => text ++ toString i) "").length

@[nospecialize, noinline] def counting [Monad m] [MonadStateOf Nat m] (steps : Nat) : m Unit := do
  for step in [0:steps] do
    modifyThe Nat (· + step)

@[specialize] def countingFixed [Monad m] [MonadStateOf Nat m] (steps : Nat) : m Unit := do
  for step in [0:steps] do
    modifyThe Nat (· + step)

@[noinline] def scramble (seed : UInt64) : Nat → UInt64
  | 0 => seed
  | rounds + 1 => scramble ((seed * 6364136223846793005).xor (seed.shiftRight 7)) rounds

/-- It knows its monad, and costs more than the generic code that runs it. -/
@[noinline] def ticking : ExceptT String (StateT Nat IO) Unit := do
  let seed ← get
  if seed % 20000 == 0 then IO.sleep 5
  set (seed + 1 + (scramble seed.toUInt64 100 &&& 0).toNat)

@[nospecialize, noinline] def driving [Monad m] (action : m Unit) (steps : Nat) : m Unit := do
  for _ in [0:steps] do
    action
    action

@[noinline] def picking (rows : Array (List Nat)) (rounds : Nat) : Nat :=
  (rounds * 100).fold (init := Array.replicate 1 []) (fun _ _ last => rows.foldl (·.set! 0 ·) last) |>.size

def main (arguments : List String) : IO Unit := do
  let rounds := 200 * arguments.length
  let rows := (Array.range (rounds * 5)).map ([·])
  let counted (count : Nat → ExceptT String (StateT Nat IO) Unit) (times : Nat) : IO Nat :=
    (List.range times).foldlM (fun total _ => (·.2) <$> (count 1000).run.run total) 0
  IO.println <| ← match arguments.headD "" with
    | "history" => pure (history rounds)
    | "historyFixed" => pure (historyFixed rounds)
    | "mixing" => pure (mixing rounds)
    | "mixingFixed" => pure (mixingFixed rounds)
    | "factorial" => pure (factorial rounds)
    | "halve" => pure (halving rounds)
    | "queueing" => pure (queueing rounds)
    | "queueingFixed" => pure (queueingFixed rounds)
    | "prefixing" => pure (prefixing rounds)
    | "prefixingFixed" => pure (prefixingFixed rounds)
    | "counting" => counted counting (rounds * 5)
    | "countingFixed" => counted countingFixed (rounds * 100)
    | "driving" => counted (driving ticking) (rounds * 5)
    | "picking" => do
      let first ← IO.wait (Task.spawn fun _ => picking rows 1)
      pure (first + picking rows rounds)
    | _ => pure (picking rows rounds)

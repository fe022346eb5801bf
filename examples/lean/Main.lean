import Profrt

/-! Solves the n-queens puzzle. Try `profrt lake exe queens`, then `profrt-report --region large`. -/

namespace Queens

/-- Whether a queen in `column` is safe from those in the rows before it, nearest first. -/
def isSafe (column : Nat) (placed : List Nat) (distance := 1) : Bool :=
  match placed with
  | [] => true
  | other :: rest =>
    other != column && other + distance != column && column + distance != other && isSafe column rest (distance + 1)

def solutions (size : Nat) (placed : List Nat) : (rowsLeft : Nat) → Nat
  | 0 => 1
  | rowsLeft + 1 =>
    let free := (List.range size).filter (isSafe · placed)
    (free.map fun column => solutions size (column :: placed) rowsLeft).sum

end Queens

def main : IO Unit := do
  Profrt.region "small" do
    for size in [4:12] do
      IO.println s!"{size} queens: {Queens.solutions size [] size}"
  let large := Profrt.pureRegion "large" fun _ => Queens.solutions 12 [] 12
  IO.println s!"12 queens: {large}"

/-!
Regions and pausing for the profrt profiler.

This package links no runtime. Its calls reach one when the program has it, through `profrt lake exe`, `-lprofrt` or
`profrt record`. Otherwise they do nothing, so they can stay in the code.
-/

namespace Profrt

/-- Stops recording in the whole process. Calls do not nest: the last of `pause` and `resume` wins. -/
@[extern "lean_profrt_pause"] opaque pause : IO Unit

/-- Starts recording again after `pause`, or for the first time under `PROFRT_PAUSED=1`. -/
@[extern "lean_profrt_resume"] opaque resume : IO Unit

/-- Starts a region on the calling thread. Prefer `region`, which cannot forget to end it. -/
@[extern "lean_profrt_region_begin"] opaque beginRegion (name : @& String) : IO Unit

/-- Ends the calling thread's innermost region. -/
@[extern "lean_profrt_region_end"] opaque endRegion : IO Unit

/--
Labels the calling thread's samples while `action` runs, for `profrt-report --region name`. Regions nest, and end on an
exception too. Tasks that `action` spawns run on other threads, outside the region.

As with `timeit`, Lean may compute a pure value before the action that returns it starts: use `pureRegion` for those.
-/
@[inline] def region {m : Type → Type} {α : Type} [Monad m] [MonadLiftT IO m] [MonadFinally m]
    (name : String) (action : m α) : m α := do
  beginRegion name
  try action finally endRegion

/-- Not polymorphic, because Lean's releases differ in whether a C function is passed its type arguments. -/
@[extern "lean_profrt_pure_region"]
private opaque boxedRegion (name : @& String) (work : Unit → NonScalar) : NonScalar

@[noinline, never_extract] unsafe def pureRegionImpl {α : Type u} (name : String) (work : Unit → α) : α :=
  unsafeCast (boxedRegion name (unsafeCast work))

set_option linter.unusedVariables false in
/-- Evaluates `work ()` inside a region. To proofs it is just `work ()`. -/
@[implemented_by pureRegionImpl, never_extract]
def pureRegion {α : Type u} (name : String) (work : Unit → α) : α := work ()

@[simp] theorem pureRegion_eq {α : Type u} (name : String) (work : Unit → α) : pureRegion name work = work () := rfl

end Profrt

module

/-!
Regions, labels and pausing for the profrt profiler.

This package links no runtime. Its calls reach one when the program has it, through `profrt lake exe`, `-lprofrt` or
`profrt record`. Otherwise they do nothing, so they can stay in the code.
-/

public section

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
Puts the samples that are taken while `action` runs in a region, for `profrt-report --region name`. Regions nest, and
end on an exception too. A task that `action` starts is inside too.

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
@[implemented_by pureRegionImpl, never_extract, expose]
def pureRegion {α : Type u} (name : String) (work : Unit → α) : α := work ()

@[simp] theorem pureRegion_eq {α : Type u} (name : String) (work : Unit → α) : pureRegion name work = work () := rfl

/--
Sets a label on the current context, in place of any earlier value, for `profrt-report --label key=value`. It lasts until
it is removed, or until the innermost `withLabel`, `Context.run` or task ends.
-/
@[extern "lean_profrt_set_label"] opaque setLabel (key value : @& String) : IO Unit

/-- Removes a label from the current context. -/
@[extern "lean_profrt_remove_label"] opaque removeLabel (key : @& String) : IO Unit

opaque ContextImpl : NonemptyType.{0}

/-- The regions and labels of some work at one moment, to take to a task that is already running. It never changes. -/
@[expose] def Context : Type := ContextImpl.type

instance : Nonempty Context := ContextImpl.property

namespace Context

/-- The calling thread's regions and labels. -/
@[extern "lean_profrt_context_current"] opaque current : IO Context

/-- Puts `context` in place of the calling thread's own. Prefer `run`, which cannot forget to leave it. -/
@[extern "lean_profrt_context_enter"] opaque enter (context : @& Context) : IO Unit

/-- Gives the calling thread the context that it had before its last `enter`. -/
@[extern "lean_profrt_context_leave"] opaque leave : IO Unit

/-- Runs `action` in `context`. The thread has its own back afterwards, on an exception too. -/
@[inline] def run {m : Type → Type} {α : Type} [Monad m] [MonadLiftT IO m] [MonadFinally m]
    (context : Context) (action : m α) : m α := do
  context.enter
  try action finally leave

end Context

/-- Runs `action` with a label. Afterwards all labels are as they were before, on an exception too. -/
@[inline] def withLabel {m : Type → Type} {α : Type} [Monad m] [MonadLiftT IO m] [MonadFinally m]
    (key value : String) (action : m α) : m α := do
  (← (Context.current : IO Context)).run do
    setLabel key value
    action

end Profrt

#include <array>

#include "report/languages/mistake.h"

namespace profrt::languages {

std::span<const Mistake> lean_mistakes() {
  static constexpr auto mistakes = std::to_array<Mistake>({
      {.kind = "unspecialized",
       .pattern =
           R"(\n((ReaderT|StateT|StateRefT'|ExceptT|OptionT|EStateM)\.(bind|map|pure|lift|tryCatch|modifyGet|instMonad)|instMonad))",
       .blame = Blame::callee,
       // A bind also calls actions that were compiled for their monad. Those build no closures for it.
       .cost_in_callee = R"(^[\n\t]lean_(apply_|alloc_closure))",
       .cause = "runs in a monad that the compiler did not know, so each bind allocates and calls a closure",
       .remedy =
           "Mark it, and the generic functions that it calls, @[specialize] or @[inline]. Or give it the concrete "
           "monad that it is used with."},
      {.kind = "shared-copy",
       // An array that grows is moved by memcpy. Only a shared one goes through that function's own loop, which counts
       // one more reference to each element.
       .pattern =
           R"(lean_copy_expand_array\w*(\tlean_\w+)*(\n\[atomic\])?$|lean_(ensure_exclusive_array|copy_array\w*)[\n\t].*lean_copy_expand)",
       .leaves_garbage = true,
       .cause = "copies an array or a hash map on every update, because it is shared",
       .remedy =
           "Let go of every other reference before the update, and read from the old value first. Update an array "
           "inside a structure or a map with modify or alter, which take it out. "
           "dbgTraceIfShared tells whether a value is shared."},
      {.kind = "shared-copy",
       // Growth doubles the room, so its copies never come to this share.
       .pattern =
           R"(lean_(string_push|string_utf8_set|copy_sarray|(copy_)?(byte|float)_array(_push|_u?set|_fset)?)\n(\w*mem(cpy|move)\w*|libc[^\n]*\+0x\w+)$)",
       .least_percent = 40,
       .cause = "copies a string, a ByteArray or a FloatArray on every update, because it is shared",
       .remedy =
           "Let go of every other reference before the update, and read from the old value first. dbgTraceIfShared "
           "tells whether a value is shared."},
      {.kind = "append",
       // Appending reverses twice, and the second is a tail call.
       .pattern = R"(^\nList\.(append|reverseAux))",
       .confirmation = R"(List\.append)",
       .least_percent = 40,
       .cause = "appends to a long list, and each ++ walks all of its left side",
       .remedy = "Push onto an Array, or add at the front with :: and reverse once at the end."},
      {.kind = "append",
       .pattern = R"(lean_string_append\n(\w*mem(cpy|move)\w*|libc[^\n]*\+0x\w+)$)",
       .least_percent = 40,
       .cause = "copies a long string at each ++, because it is on the right side or is shared",
       .remedy = "Append on the right of a string that nothing else holds, or collect the pieces and join them once."},
      {.kind = "bignum",
       .pattern = R"(lean_(nat|int)_(big|overflow)_|lean_big_\w+_to_(nat|int)|lean_(u?int\d+|usize)_of_big_)",
       // Numbers that are meant to be large spend their time in GMP's loops, and not on the way there.
       .unless = R"(__gmpn_|Float\.|Nat\.repr)",
       .least_percent = 20,
       .leaves_garbage = true,
       .cause = "does arithmetic that spills out of a machine word, so each step allocates a GMP number",
       .remedy = "Use UInt64 or Int64, which wrap around, or reduce the operands so that a Nat stays under 2^63 and an "
                 "Int under 2^31."},
      {.kind = "bignum",
       .pattern = R"(^\nlean_cstr_to_nat)",
       .least_percent = 20,
       .cause = "has a Nat literal of over 32 bits, which GMP parses anew at each use",
       .remedy = "Give the number a @[noinline] def of its own, or use UInt64."},
      {.kind = "bignum",
       .pattern = R"(^\nFloat(32)?\.ofScientific)",
       .least_percent = 20,
       .is_compilers = true,
       .cause = "has a Float literal, which GMP works out anew at each use",
       .remedy = "Give the literal a @[noinline] def of its own."},
      {.kind = "boxing",
       .pattern = R"(lean_box_(float|uint64|usize))",
       .leaves_garbage = true,
       .cause = "allocates a box for each Float or UInt64 that it puts in an Array, a pair or a loop's state",
       .remedy = "Use a FloatArray or a ByteArray, or a structure whose fields have those types. In place of a for "
                 "loop with such a `let mut`, write a recursive function that takes it as an argument."},
      {.kind = "atomic-refcount",
       .pattern = R"(\[atomic\]$)",
       .is_made_elsewhere = true,
       .cause = "counts references with atomic instructions, because its data was once handed to a task",
       .remedy =
           "An object that reaches a task stays marked as shared between threads, with all that it points to. Hand "
           "the task only what it needs, or mark lasting data with Runtime.markPersistent."},
  });
  return mistakes;
}

}  // namespace profrt::languages

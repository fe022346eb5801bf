# The presets' one definition. profrt_enable() reads these variables, and the commands are compiled from them.
#
# profrt_flags_FAMILY_PRESET_STEP holds what a preset adds to the one before it. `minimal` adds nothing to linking the
# runtime. <data> stands for the folder that holds keep-functions-apart.specs.

set(profrt_presets minimal recommended perf exact)

# profrt does as well without them: see docs/performance.md.
set(profrt_frame_pointers -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer)
# Clang rejects GCC's -fno-ipa-icf, so it comes in a specs file, which Clang ignores.
set(profrt_every_caller -fno-optimize-sibling-calls -specs=<data>/keep-functions-apart.specs
                        -Wno-unused-command-line-argument)

# Not -g1: Clang's line tables name inlined C++ functions without their scope.
set(profrt_flags_c_recommended_compile -g -fasynchronous-unwind-tables)
set(profrt_flags_c_recommended_link -Wl,--build-id)
set(profrt_flags_c_perf_compile ${profrt_frame_pointers})
set(profrt_flags_c_perf_link "")
set(profrt_flags_c_exact_compile ${profrt_every_caller})
set(profrt_flags_c_exact_link "")

set(profrt_flags_lean_recommended_compile -g1 -fasynchronous-unwind-tables)
set(profrt_flags_lean_recommended_link -Wl,--build-id)
set(profrt_flags_lean_perf_compile ${profrt_frame_pointers})
set(profrt_flags_lean_perf_link "")
set(profrt_flags_lean_exact_compile ${profrt_every_caller})
set(profrt_flags_lean_exact_link "")

# Level 1 is `limited`; `line-tables-only` loses the paths of inlined functions.
set(profrt_flags_rust_recommended_compile -Cdebuginfo=1 -Cforce-unwind-tables=yes)
set(profrt_flags_rust_recommended_link -Cstrip=none -Clink-arg=-Wl,--build-id)
set(profrt_flags_rust_perf_compile -Cforce-frame-pointers=yes)
set(profrt_flags_rust_perf_link "")
# Stable rustc has no switch of its own for either.
set(profrt_flags_rust_exact_compile -Cllvm-args=--opt-disable=mergefunc,tailcallelim)
set(profrt_flags_rust_exact_link "")

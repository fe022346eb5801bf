# A linker turns branch protection off for the whole program if one object lacks it. Atomics that are not inline would
# need libgcc.
list(APPEND profrt_runtime_options -mbranch-protection=standard -mno-outline-atomics
     "$<$<COMPILE_LANGUAGE:ASM>:-include${CMAKE_CURRENT_LIST_DIR}/branch_protection.inc>")

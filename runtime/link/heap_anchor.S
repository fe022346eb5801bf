// As anchor.S, for -lprofrt-heap.

    .section .data.rel.ro.profrt_heap_anchor, "awR", @progbits
    .balign 8
    .quad profrt_heap_hooks

    .section .note.GNU-stack, "", @progbits

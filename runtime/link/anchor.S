// Linkers drop an archive that nothing refers to, so -lprofrt is a script that names this object and then the archive.
// The object defines no global symbol, which lets it be linked twice.

    .section .init_array.00000, "aw", @init_array
    .balign 8
    .quad profrt_on_load

#ifdef PROFRT_STATIC_ANCHOR
#include "libc_static_names.inc"
#endif

    .section .note.GNU-stack, "", @progbits

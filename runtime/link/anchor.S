// Linkers drop an archive that nothing refers to, so -lprofrt is a script that names this object and then the archive.
// The object defines no global symbol, which lets it be linked twice.

    .section .init_array.00000, "aw", @init_array
    .balign 8
    .quad profrt_on_load

#ifdef PROFRT_STATIC_ANCHOR
// The runtime defines pthread_create, so nothing would take libc's from libc.a. These names do, being other names in the
// same members as those that process/libc.cpp refers to weakly. With no relocation, they are no error where undefined.
    .globl __pthread_create_2_1
    .globl pthread_join
    .globl pthread_key_create
    .globl pthread_key_delete
    .globl pthread_setspecific
    .globl pthread_getcpuclockid
    .globl __setuid
    .globl __setreuid
    .globl __setresuid
// Likewise for execvpe, and through system for the body of posix_spawn.
    .globl __execvpex
    .globl __libc_system
#endif

    .section .note.GNU-stack, "", @progbits

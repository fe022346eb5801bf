// For link/anchor.S in a static program.
//
// The runtime defines pthread_create, so nothing would take libc's from libc.a. These names do, being other names in
// the same members as those that functions.cpp refers to weakly. With no relocation, they are no error where
// undefined.
    .globl __pthread_create_2_1
    .globl pthread_join
    .globl pthread_key_create
    .globl pthread_setspecific
    .globl pthread_getcpuclockid
// Likewise for execvpe, the body of posix_spawn, and popen.
    .globl __execvpex
    .globl __posix_spawnp
    .globl __new_popen

// For link/anchor.S in a static program.
//
// The runtime defines pthread_create, sigaction and setuid, so nothing would take libc's from libc.a. These names do,
// being in the same members as those that functions.cpp refers to weakly, or calling them. With no relocation, they are
// no error where undefined.
    .globl pthread_exit
    .globl __libc_sigaction
    .globl setgid
// Likewise for what tells libc that it is in a new process.
    .globl _Fork

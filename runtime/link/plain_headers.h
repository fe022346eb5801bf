// Comes before each of the runtime's source files, and takes back the macros that make the standard headers call into
// a library or rename a function. -U cannot do that: -Wp,-D and -fhardened come after it wherever they stand.
#pragma once

// These call libc's __*_chk functions and the C++ library's failure handlers.
#undef _FORTIFY_SOURCE
#undef _GLIBCXX_ASSERTIONS
#undef _GLIBCXX_DEBUG
#undef _LIBCPP_ENABLE_ASSERTIONS
#undef _LIBCPP_HARDENING_MODE
#define _LIBCPP_HARDENING_MODE _LIBCPP_HARDENING_MODE_NONE

// These would turn the hook of setrlimit into a second one of setrlimit64.
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS

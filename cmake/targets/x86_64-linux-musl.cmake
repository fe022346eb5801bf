# Debian's musl-tools, which wrap this machine's gcc and have neither the C++ library's headers nor the kernel's. The
# runtime uses nothing of the C++ library that is not in a header, so it borrows the ones that were made for glibc.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(PROFRT_LIBC musl CACHE STRING "")
set(CMAKE_C_COMPILER musl-gcc)
set(CMAKE_CXX_COMPILER x86_64-linux-gnu-g++)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-nostdinc;-include${CMAKE_CURRENT_LIST_DIR}/borrowed_libstdcxx.h>")

execute_process(COMMAND x86_64-linux-gnu-g++ -dumpversion OUTPUT_VARIABLE gcc_version OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND x86_64-linux-gnu-g++ -print-file-name=include OUTPUT_VARIABLE gcc_headers
                OUTPUT_STRIP_TRAILING_WHITESPACE)

# The kernel's headers lie among glibc's, which must stay out of sight.
set(kernel_headers "${CMAKE_BINARY_DIR}/kernel-headers")
file(MAKE_DIRECTORY "${kernel_headers}")
foreach(folder linux asm-generic x86_64-linux-gnu/asm)
  get_filename_component(name ${folder} NAME)
  file(CREATE_LINK /usr/include/${folder} "${kernel_headers}/${name}" SYMBOLIC)
endforeach()

set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES
    /usr/include/c++/${gcc_version} /usr/include/x86_64-linux-gnu/c++/${gcc_version} /usr/include/x86_64-linux-musl
    "${gcc_headers}" "${kernel_headers}")

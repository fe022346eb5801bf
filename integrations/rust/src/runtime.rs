//! The runtime's functions, where the program has them. Stable Rust cannot declare a weak symbol, but assembly can:
//! its entry in the global offset table is null unless the linker or the loader finds a definition.

macro_rules! weak_function {
    ($name:ident, $symbol:literal, $type:ty) => {
        #[cfg(all(
            target_os = "linux",
            any(target_arch = "x86_64", target_arch = "aarch64"),
            target_pointer_width = "64",
            not(miri)
        ))]
        #[inline]
        pub fn $name() -> Option<$type> {
            let address: *const ();
            // SAFETY: this reads one table entry, which is null or holds a function of that type, as in profrt.h.
            unsafe {
                #[cfg(target_arch = "x86_64")]
                core::arch::asm!(
                    concat!(".weak ", $symbol),
                    concat!("mov {}, qword ptr [rip + ", $symbol, "@GOTPCREL]"),
                    out(reg) address,
                    options(pure, nomem, nostack, preserves_flags),
                );
                #[cfg(target_arch = "aarch64")]
                core::arch::asm!(
                    concat!(".weak ", $symbol),
                    concat!("adrp {0}, :got:", $symbol),
                    concat!("ldr {0}, [{0}, :got_lo12:", $symbol, "]"),
                    out(reg) address,
                    options(pure, nomem, nostack, preserves_flags),
                );
                core::mem::transmute::<*const (), Option<$type>>(address)
            }
        }

        #[cfg(not(all(
            target_os = "linux",
            any(target_arch = "x86_64", target_arch = "aarch64"),
            target_pointer_width = "64",
            not(miri)
        )))]
        #[inline]
        pub fn $name() -> Option<$type> {
            None
        }
    };
}

weak_function!(pause, "profrt_pause", extern "C" fn());
weak_function!(resume, "profrt_resume", extern "C" fn());
weak_function!(region_begin, "profrt_region_begin", unsafe extern "C" fn(*const u8));
weak_function!(region_end, "profrt_region_end", extern "C" fn());
weak_function!(iterations, "profrt_iterations", extern "C" fn(usize));
weak_function!(heap_alloc, "profrt_heap_alloc", extern "C" fn(*const u8, usize));
weak_function!(heap_free, "profrt_heap_free", extern "C" fn(*const u8));
weak_function!(label, "profrt_label", unsafe extern "C" fn(*const u8, *const u8));
weak_function!(context_capture, "profrt_context_capture", extern "C" fn() -> *mut ());
weak_function!(context_enter, "profrt_context_enter", unsafe extern "C" fn(*mut ()));
weak_function!(context_leave, "profrt_context_leave", extern "C" fn());
weak_function!(context_release, "profrt_context_release", unsafe extern "C" fn(*mut ()));

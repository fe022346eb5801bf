// Comes before each assembly file. It tells the linker that the file is fit for BTI and pointer authentication, as the
// compiler does for its own output.

    .pushsection .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5  // The sizes of the name and of the content; NT_GNU_PROPERTY_TYPE_0
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0  // GNU_PROPERTY_AARCH64_FEATURE_1_AND; its size; BTI and PAC
    .popsection

// These do nothing on a processor that lacks the feature.
.macro LANDING_PAD
    hint 34  // bti c
.endm

// Signs x30, and is a landing pad too.
.macro SIGN_RETURN_ADDRESS
    hint 25  // paciasp
    .cfi_window_save
.endm

.macro CHECK_RETURN_ADDRESS
    hint 29  // autiasp
    .cfi_window_save
.endm

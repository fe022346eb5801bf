#pragma once

namespace bench {

/// A backtrace by binutils' libsframe. It ends at the first frame outside the program, since libc has no SFrame.
int walk_sframe(void** frames, int most);

}  // namespace bench

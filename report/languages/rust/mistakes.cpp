#include <array>

#include "report/languages/mistake.h"

namespace profrt::languages {

std::span<const Mistake> rust_mistakes() {
  static constexpr auto mistakes = std::to_array<Mistake>({
      {.kind = "unoptimized",
       // An optimizer leaves none of these as a call.
       .pattern = R"(\n[^\n\t]*(precondition_check|Step>::forward_unchecked|>::spec_next|SliceIndex<[^\n\t]*>::index|)"
                  R"(core::cmp::impls::|core::ptr::non_null::|slice::iter::Iter(Mut)?<[^\n\t]*Iterator>::next\b|)"
                  R"(::(map|filter)_fold::\{))",
       .blame = Blame::program,
       .cause = "was built with no optimization, so even the smallest library function is a real call",
       .remedy = "Build with --release, or set opt-level in this Cargo profile. Until then the shares say little about "
                 "the real program."},
      {.kind = "unbuffered-io",
       // These callers make only small reads and writes.
       .pattern =
           R"((write_fmt|LineWriter|io::Bytes<|read_byte).*(FileDesc|StdoutRaw|StderrRaw|TcpStream|Socket)>?::(write|read|send))",
       .unless = R"(Buf(Writer|Reader).*[\n\t].*(LineWriter|fs::File|Stderr|Stream)|StdinLock)",
       .cause = "makes a system call for each small piece that it writes or reads",
       .remedy = "Wrap the file or the socket in a BufWriter or a BufReader. In place of println!, write to "
                 "BufWriter::new(stdout().lock())."},
      {.kind = "unbuffered-io",
       // Not on a socket, where a small message is often all that there is to send.
       .pattern = R"(fs::File as std::io::(Read|Write)>::(read|write)\b)",
       .unless = R"(Buf(Writer|Reader)|read_to_(end|string)|fs::(read|write|copy)\b|io::copy|[Ww]ake|[Ee]vent[Ff]d)",
       .needs_small_transfers = true,
       // A buffer saves no call where each piece has its own place, file or sync.
       .excuse = R"(Seek>::|lseek|OpenOptions|File>?::(open|create|sync_))",
       .least_percent = 20,
       .cause = "makes a system call for each few bytes of a file that it writes or reads",
       .remedy = "If it is a regular file, wrap it in a BufWriter or a BufReader. On a pipe or a device, a buffer also "
                 "delays each message."},
      {.kind = "lock-contention",
       .pattern =
           R"((lock|read|write)_contended|parking_lot::raw_\w+::[^\n\t]*_slow|(Mutex|RwLock)>?::(unlock|wake\w*)\b.*\nsyscall)",
       .cause = "waits for a lock that other threads hold",
       .remedy = "Do less while holding the lock. Let each thread work on its own data and merge at the end, split the "
                 "lock, or use an atomic."},
      {.kind = "formatting",
       .pattern = R"(alloc::fmt::format|ToString>::(spec_)?to_string.*fmt)",
       .least_percent = 20,
       .leaves_garbage = true,
       .cause = "formats a new String each time round a hot loop",
       .remedy = "Keep the values as they are, such as a tuple for a key. If it must be text, clear one String and "
                 "write! into it."},
      {.kind = "clone",
       .pattern = R"(Clone( for [^\n\t]*)?>::clone|ToOwned( for [^\n\t]*)?>::to_owned|>::to_vec\b)",
       .unless = R"(^.<alloc::(sync::Arc|rc::Rc)<|^.core::clone::impls|extend_with|from_elem)",
       .least_percent = 15,
       .leaves_garbage = true,
       .cause = "spends its time making copies with clone",
       .remedy = "Pass a reference, or move the value. Share what several owners need through Rc or Arc."},
      {.kind = "default-hasher",
       .pattern = R"(core::hash::sip::|DefaultHasher)",
       .least_percent = 15,
       .cause = "hashes its keys with SipHash, the default, which is built to resist attacks and not to be fast",
       .remedy = "If no attacker chooses the keys, give the map a faster hasher, as the crates rustc-hash and foldhash "
                 "have. Small integer keys can index a Vec."},
      {.kind = "regrow",
       .pattern = R"(grow_one|grow_amortized|do_reserve_and_handle|reserve_for_push|reserve_rehash)",
       .least_percent = 15,
       .leaves_garbage = true,
       .cause = "keeps outgrowing a Vec, a String or a map, which is then moved",
       .remedy = "Make it with with_capacity, or keep one outside the loop and clear it."},
  });
  return mistakes;
}

}  // namespace profrt::languages

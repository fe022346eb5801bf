"""Advice is in the user's language, and only what they can follow and have not done yet."""

from support import lean_env, need

IN_LIBC = """#include <string.h>
#include <time.h>
static char bytes[1 << 20];
int main(void) {
  while (clock() < 80000) { memset(bytes, 1, sizeof bytes); __asm__ volatile("" ::"r"(bytes) : "memory"); }
}
"""


def test_time_in_a_library_suggests_just_my_code_until_that_is_on(tree):
    (tree.folder / "fill.c").write_text(IN_LIBC)
    (tree.folder / "empty").mkdir()
    tree.profile(tree.build(tree.folder / "fill.c"))
    text = tree.report("--lines", "--debug-dir", "empty").stdout
    assert "--just-my-code" in text and "Build with" not in text
    assert "--just-my-code" not in tree.report("--lines", "--debug-dir", "empty", "--just-my-code").stdout


def test_a_program_with_no_debug_info_gets_its_own_toolchains_flags(tree):
    (tree.folder / "spin.c").write_text("int main(void) { for (volatile long i = 0; i < 100000000; i++) continue; }")
    tree.profile(tree.build(tree.folder / "spin.c", "-g0"))
    result = tree.report("--lines")
    assert "Build with -g" in result.stderr and "Build with -g" in result.stdout
    assert "Cargo" not in result.stderr + result.stdout

    (tree.folder / "spin.rs").write_text("fn main() { for i in 0..200_000_000u64 { std::hint::black_box(i); } }")
    tree.run(need("rustc"), "-O", "spin.rs", *tree.link_flags)
    tree.profile("./spin")
    result = tree.report("--lines")
    assert "cargo profrt" in result.stderr and "cargo profrt" in result.stdout
    assert "Build with -g" not in result.stderr + result.stdout


def test_nobody_is_told_to_rebuild_lean_itself(tree):
    (tree.folder / "Main.lean").write_text("def main := IO.println (Nat.fold 200000 (fun i _ sum => sum + i) 0)\n")
    tree.run("profrt", "record", "--", "lean", "--run", "Main.lean", env=lean_env())
    result = tree.report("--lines")
    assert "has no source line" in result.stdout
    assert "Build with" not in result.stderr + result.stdout
    assert "no debug info" not in result.stderr

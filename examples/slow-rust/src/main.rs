//! Writes a table of Collatz chains. It is slow on purpose: docs/guide-rust.md finds the mistake and fixes it.

use std::fs::File;
use std::io::{self, Write};

fn chain_length(mut n: u64) -> u32 {
    let mut length = 1;
    while n != 1 {
        n = if n % 2 == 1 { 3 * n + 1 } else { n / 2 };
        length += 1;
    }
    length
}

fn write_table(path: &str, rows: u64) -> io::Result<()> {
    let mut file = File::create(path)?;
    for start in 1..=rows {
        let length = chain_length(start);
        writeln!(file, "{start},{length}")?;
    }
    file.flush()
}

fn main() -> io::Result<()> {
    write_table("chains.csv", 300_000)
}

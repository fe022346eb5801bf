"""Building with Debian's copy of criterion."""

from pathlib import Path

import pytest
from support import CACHE

DEBIAN_CRATES = Path("/usr/share/cargo/registry")


def criterion_options(name):
    """Options for cargo. The target folder outlives the test, so that criterion is compiled once."""
    if not list(DEBIAN_CRATES.glob("criterion-0*")):
        pytest.skip("librust-criterion-dev is not installed")
    sources = ['source.crates-io.replace-with="debian"', f'source.debian.directory="{DEBIAN_CRATES}"']
    return ["--target-dir", CACHE / f"criterion-{name}", *(f"--config={source}" for source in sources)]

#!/usr/bin/env python3
"""Stands in for Lake 4.15, on top of the one in $REAL_LAKE: no `query`, no response files, and paths from `././.`."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

if "query" in sys.argv:
    sys.exit("error: unknown command 'query'")
result = subprocess.run([os.environ["REAL_LAKE"], *sys.argv[1:]], stdout=subprocess.PIPE, text=True)
for response in Path(".lake").glob("build/bin/*.rsp"):
    response.rename(response.with_suffix(".hidden"))
output = result.stdout
if "env" not in sys.argv:
    output = re.sub(r"@(.*)\.rsp", lambda file: " ".join(shlex.split(Path(f"{file[1]}.hidden").read_text())), output)
    output = output.replace(f"{Path.cwd()}/", "././")
print(output, end="")
sys.exit(result.returncode)

"""What a new user waits for."""

import os
import sys
from functools import partial

from benchmarks.measuring import TEXTGRAPH, race, run, seconds, textgraph


def rows(scratch):
    imports = run("sh", "-c", '"$0" -X importtime "$1" --help 2>&1', sys.executable, TEXTGRAPH)
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in modules
    (time,) = race(partial(textgraph, "--help"))
    heavy = sorted(modules & {"numpy", "numba"})
    yield (
        "`textgraph --help`",
        f"{time:.2f} s; imports {' and '.join(heavy) or 'neither numpy nor numba'}",
        "",
        "",
    )
    demo = partial(textgraph, "demo", env=os.environ | {"NUMBA_CACHE_DIR": str(scratch)})
    yield (
        "`textgraph demo`, with no kernel compiled yet; and again",
        f"{seconds(demo):.1f} s; {seconds(demo):.1f} s",
        "",
        "",
    )

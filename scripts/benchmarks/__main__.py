"""Runs the named suite, and prints a Markdown table."""

import importlib
import sys
import tempfile
from pathlib import Path

print(f"\n### {sys.argv[1]}\n\n| Work | textgraph | Peer | |\n|---|---|---|---|", flush=True)
with tempfile.TemporaryDirectory(prefix="textgraph-") as scratch:
    for row in importlib.import_module(f"benchmarks.{sys.argv[1]}").rows(Path(scratch), *sys.argv[2:]):
        print("|", " | ".join(row), "|", flush=True)
